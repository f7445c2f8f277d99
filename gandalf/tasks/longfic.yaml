group: longfic
task:
  - longfic_8k
  - longfic_16k
  - longfic_32k
  - longfic_64k
  - longfic_128k
aggregate_metric_list:
  - metric: acc
    weight_by_size: false
  - metric: book_seen
    weight_by_size: false
