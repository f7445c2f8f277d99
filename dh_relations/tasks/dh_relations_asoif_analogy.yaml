task: dh_relations_asoif_analogy
class: !function longfic.harness.installed.LongficTask
dataset_path: dh_relations
dataset_name: asoif_analogy
output_type: generate_until
