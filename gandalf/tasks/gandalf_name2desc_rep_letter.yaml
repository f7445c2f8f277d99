task: gandalf_name2desc_rep_letter
class: !function longfic.harness.installed.LongficTask
dataset_path: gandalf
dataset_name: Name2Desc-Rep
output_type: generate_until
