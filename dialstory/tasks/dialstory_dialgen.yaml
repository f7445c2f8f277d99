task: dialstory_dialgen
class: !function longfic.harness.installed.LongficTask
dataset_path: dialstory
dataset_name: DialGen
output_type: generate_until
