task: dh_relations_hp_doesnt_match_ngram_letter
class: !function longfic.harness.installed.LongficTask
dataset_path: dh_relations
dataset_name: hp_doesnt_match_ngram
output_type: generate_until
