task: longspan_qa_squality
class: !function longfic.harness.installed.LongficTask
dataset_path: longspan_qa
dataset_name: squality
output_type: generate_until
