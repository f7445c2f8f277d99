task: dialstory_dialspk_letter
class: !function longfic.harness.installed.LongficTask
dataset_path: dialstory
dataset_name: DialSpk
output_type: generate_until
