task: gandalf_name2desc
class: !function longfic.harness.installed.LongficTask
dataset_path: gandalf
dataset_name: Name2Desc
output_type: multiple_choice
