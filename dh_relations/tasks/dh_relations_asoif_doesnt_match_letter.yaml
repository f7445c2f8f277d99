task: dh_relations_asoif_doesnt_match_letter
class: !function longfic.harness.installed.LongficTask
dataset_path: dh_relations
dataset_name: asoif_doesnt_match
output_type: generate_until
