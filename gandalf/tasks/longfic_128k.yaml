task: longfic_128k
class: !function longfic.harness.installed.LongficTask
dataset_path: gandalf
dataset_name: Standard
test_split: 128k
output_type: multiple_choice
