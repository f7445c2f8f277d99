task: dh_relations_classics_doesnt_match
class: !function longfic.harness.installed.LongficTask
dataset_path: dh_relations
dataset_name: classics_doesnt_match
output_type: multiple_choice
