# AutoCancer on NSCLC, in the search space of the paper's Table 3. Its widest networks want a GPU.
# First, from the repository's root: oncosift fetch nsclc
name: autocancer-nsclc
output: ../../studies/autocancer-nsclc
data:
  id: patientID
  label: {column: label, positive: [1]}
  tables:
    - path: ../../cohorts/nsclc/discovery_samples.csv
  sets:
    - {path: ../../cohorts/nsclc/discovery_variants.csv, item: gene}
  # The paper's model reads has_matched_tumor, which no screening test can know.
  ignore: [split_info, Histology label, has_matched_tumor, tumor_adjudicated]
  subgroups: [stage_code]
  demographics: [Sex, Age (years), Smoker]
external:
  tables:
    - path: ../../cohorts/nsclc/external_samples.csv
  sets:
    - {path: ../../cohorts/nsclc/external_variants.csv, item: gene}
validation:
  folds_file: ../../cohorts/nsclc/folds.csv
methods:
  autocancer:
    max_features: 44
    space:
      dropout: [0.1, 0.3]
      layers: [1, 5]
      heads: [2, 4, 6, 8]
      head_size: [16, 32, 64]
      mlp_dropout: [0.1, 0.3]
      mlp_layers: [1, 5]
      learning_rate: [1e-4, 1e-1]
      patience: [1, 10]
      # Fixed in the authors' code.
      batch_size: 256
      epochs: 100
      weight_decay: 0
