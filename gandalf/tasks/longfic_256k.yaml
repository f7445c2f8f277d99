task: longfic_256k
class: !function longfic.harness.installed.LongficTask
dataset_path: gandalf
dataset_name: Standard
test_split: 256k
output_type: multiple_choice
