group: gandalf
task:
  - gandalf_desc2name
  - gandalf_desc2name_rep
  - gandalf_name2desc
  - gandalf_name2desc_rep
aggregate_metric_list:
  - metric: acc
    weight_by_size: false
  - metric: book_seen
    weight_by_size: false
