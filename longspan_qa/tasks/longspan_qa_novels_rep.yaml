task: longspan_qa_novels_rep
class: !function longfic.harness.installed.LongficTask
dataset_path: longspan_qa
dataset_name: novels-Rep
output_type: generate_until
