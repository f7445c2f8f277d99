task: gandalf_desc2name_letter
tag: gandalf_letter
class: !function longfic.harness.installed.LongficTask
dataset_path: gandalf
dataset_name: Desc2Name
output_type: generate_until
