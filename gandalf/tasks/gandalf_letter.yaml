group: gandalf_letter
task:
  - gandalf_desc2name_letter
  - gandalf_desc2name_rep_letter
  - gandalf_name2desc_letter
  - gandalf_name2desc_rep_letter
aggregate_metric_list:
  - metric: acc
    weight_by_size: false
  - metric: book_seen
    weight_by_size: false
