task: dh_relations_hp_analogy
class: !function longfic.harness.installed.LongficTask
dataset_path: dh_relations
dataset_name: hp_analogy
output_type: generate_until
