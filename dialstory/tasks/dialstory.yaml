group: dialstory
task:
  - dialstory_dialgen
  - dialstory_dialgen_zh
  - dialstory_dialspk
  - dialstory_dialspk_zh
aggregate_metric_list:
  - metric: dac
    weight_by_size: false
  - metric: bleu_1
    weight_by_size: false
