# AutoCancer on LUCAS, in our default search space and in that of the paper's Table 3.
# First, from the repository's root: oncosift fetch lucas
name: autocancer-lucas
output: ../../studies/autocancer-lucas
data:
  id: Patient
  label: {column: Type, negative: [healthy]}
  tables:
    - path: ../../cohorts/lucas/frag_mutation_clinic.csv
  ignore: [id]
  subgroups: [Stage]
  demographics: [Age, Gender, Smoking_status]
validation:
  folds_file: ../../cohorts/lucas/folds.csv
methods:
  defaults: {kind: autocancer}
  table-3:
    kind: autocancer
    space:
      dropout: [0.1, 0.3]
      layers: [1, 2]
      heads: [2, 4]
      head_size: [2, 4, 6, 8]
      mlp_dropout: [0.1, 0.3]
      mlp_layers: [1, 5]
      learning_rate: [1e-4, 1e-1]
      patience: [1, 10]
      # Fixed in the authors' code.
      batch_size: 256
      epochs: 100
      weight_decay: 0
