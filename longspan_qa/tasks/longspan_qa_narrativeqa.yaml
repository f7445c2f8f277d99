task: longspan_qa_narrativeqa
class: !function longfic.harness.installed.LongficTask
dataset_path: longspan_qa
dataset_name: narrativeqa
output_type: generate_until
