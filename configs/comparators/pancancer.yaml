# Approximations of DELFI and ASVM from the columns at hand, beside auto.
# First: oncosift fetch pancancer
name: pancancer-comparators
output: ../../studies/pancancer-comparators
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
  auto: {}
  # Gradient boosting on the summaries of the fragment profile: the file has no 5 Mb bins.
  delfi-approximation:
    kind: baseline
    learner: boosting
    ignore: [Age at Diagnosis]
  # A radial SVM whose features and settings are searched together, here by Bayesian optimisation.
  asvm-approximation:
    kind: baseline
    learner: svm
    max_features: 44
    fixed: {kernel: radial, relevance: 0}
