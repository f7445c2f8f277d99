task: dialstory_dialspk
class: !function longfic.harness.installed.LongficTask
dataset_path: dialstory
dataset_name: DialSpk
output_type: multiple_choice
