group: dh_relations
task:
  - dh_relations_asoif_analogy
  - dh_relations_asoif_analogy_ngram
  - dh_relations_asoif_doesnt_match
  - dh_relations_asoif_doesnt_match_ngram
  - dh_relations_classics_analogy
  - dh_relations_classics_analogy_ngram
  - dh_relations_classics_doesnt_match
  - dh_relations_classics_doesnt_match_ngram
  - dh_relations_hp_analogy
  - dh_relations_hp_analogy_ngram
  - dh_relations_hp_doesnt_match
  - dh_relations_hp_doesnt_match_ngram
aggregate_metric_list:
  - metric: acc
    weight_by_size: false
