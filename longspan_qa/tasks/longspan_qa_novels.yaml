task: longspan_qa_novels
class: !function longfic.harness.installed.LongficTask
dataset_path: longspan_qa
dataset_name: novels
output_type: generate_until
