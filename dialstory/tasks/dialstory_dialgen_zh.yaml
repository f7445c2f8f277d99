task: dialstory_dialgen_zh
class: !function longfic.harness.installed.LongficTask
dataset_path: dialstory
dataset_name: DialGen-zh
output_type: generate_until
