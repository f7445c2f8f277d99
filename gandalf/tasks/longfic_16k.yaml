task: longfic_16k
class: !function longfic.harness.installed.LongficTask
dataset_path: gandalf
dataset_name: Standard
test_split: 16k
output_type: multiple_choice
