# AutoCancer on the pan-cancer cohort, in our default search space and in that of the paper's Table 3.
# First, from the repository's root: oncosift fetch pancancer
name: autocancer-pancancer
output: ../../studies/autocancer-pancancer
data:
  id: Patient
  label: {column: label, positive: [1]}
  tables:
    - path: ../../cohorts/pancancer/pancancer_dataset.csv
  subgroups: [cancer_type_label]
  demographics: [Age at Diagnosis]
validation:
  folds_file: ../../cohorts/pancancer/folds.csv
methods:
  defaults: {kind: autocancer, fusion: none}
  table-3:
    kind: autocancer
    fusion: none
    max_features: 44
    space:
      mlp_dropout: [0.1, 0.3]
      mlp_layers: [1, 5]
      learning_rate: [1e-4, 1e-1]
      patience: [1, 10]
      # Fixed in the authors' code.
      batch_size: 256
      epochs: 100
      weight_decay: 0
      dropout: 0
