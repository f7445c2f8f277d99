task: gandalf_desc2name_swap
class: !function longfic.harness.installed.LongficTask
dataset_path: gandalf
dataset_name: Desc2Name-Swap
output_type: multiple_choice
