task: gandalf_desc2name_swap_letter
class: !function longfic.harness.installed.LongficTask
dataset_path: gandalf
dataset_name: Desc2Name-Swap
output_type: generate_until
