task: dh_relations_asoif_doesnt_match_ngram
class: !function longfic.harness.installed.LongficTask
dataset_path: dh_relations
dataset_name: asoif_doesnt_match_ngram
output_type: multiple_choice
