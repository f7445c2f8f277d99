task: dialstory_dialspk_zh
class: !function longfic.harness.installed.LongficTask
dataset_path: dialstory
dataset_name: DialSpk-zh
output_type: multiple_choice
