# Cristiano et al. 2019, as prepared for AutoCancer: 423 people, 44 features.
name: pancancer
output: results
data:
  id: Patient
  label: {column: label, positive: [1]}
  tables:
    - path: pancancer_dataset.csv
  subgroups: [cancer_type_label]   # restates the label, so it is reported on and not modelled
  demographics: [Age at Diagnosis]
validation:
  folds_file: folds.csv
methods:
  auto: {}
