group: longspan_qa
task:
  - longspan_qa_fairytaleqa
  - longspan_qa_nocha
  - longspan_qa_novels
  - longspan_qa_novels_rep
  - longspan_qa_squality
aggregate_metric_list:
  - metric: rouge_l
    weight_by_size: false
  - metric: book_seen
    weight_by_size: false
