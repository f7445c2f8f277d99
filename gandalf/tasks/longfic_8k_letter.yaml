task: longfic_8k_letter
class: !function longfic.harness.installed.LongficTask
dataset_path: gandalf
dataset_name: Standard
test_split: 8k
output_type: generate_until
