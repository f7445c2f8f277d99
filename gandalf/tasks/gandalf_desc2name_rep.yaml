task: gandalf_desc2name_rep
class: !function longfic.harness.installed.LongficTask
dataset_path: gandalf
dataset_name: Desc2Name-Rep
output_type: multiple_choice
