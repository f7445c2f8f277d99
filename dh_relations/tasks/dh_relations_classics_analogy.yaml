task: dh_relations_classics_analogy
class: !function longfic.harness.installed.LongficTask
dataset_path: dh_relations
dataset_name: classics_analogy
output_type: generate_until
