group: dialstory_letter
task:
  - dialstory_dialspk_letter
  - dialstory_dialspk_zh_letter
aggregate_metric_list:
  - metric: dac
    weight_by_size: false
