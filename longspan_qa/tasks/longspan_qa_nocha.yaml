task: longspan_qa_nocha
class: !function longfic.harness.installed.LongficTask
dataset_path: longspan_qa
dataset_name: nocha
output_type: multiple_choice
