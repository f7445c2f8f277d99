task: chapter_order
class: !function longfic.harness.installed.LongficTask
dataset_path: chapter_order
dataset_name: next
output_type: multiple_choice
