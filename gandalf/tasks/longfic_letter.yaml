group: longfic_letter
task:
  - longfic_8k_letter
  - longfic_16k_letter
  - longfic_32k_letter
  - longfic_64k_letter
  - longfic_128k_letter
aggregate_metric_list:
  - metric: acc
    weight_by_size: false
  - metric: book_seen
    weight_by_size: false
