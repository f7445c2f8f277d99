task: longfic_64k
class: !function longfic.harness.installed.LongficTask
dataset_path: gandalf
dataset_name: Standard
test_split: 64k
output_type: multiple_choice
