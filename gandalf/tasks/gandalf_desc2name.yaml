task: gandalf_desc2name
class: !function longfic.harness.installed.LongficTask
dataset_path: gandalf
dataset_name: Desc2Name
output_type: multiple_choice
