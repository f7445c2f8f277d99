task: dialstory_dialspk_zh_letter
class: !function longfic.harness.installed.LongficTask
dataset_path: dialstory
dataset_name: DialSpk-zh
output_type: generate_until
