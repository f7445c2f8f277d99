task: longspan_qa_fairytaleqa
class: !function longfic.harness.installed.LongficTask
dataset_path: longspan_qa
dataset_name: fairytaleqa
output_type: generate_until
