# An approximation of CancerSEEK, and its published score, beside auto.
# First: oncosift fetch cancerseek
name: cancerseek-comparators
output: ../../studies/cancerseek-comparators
data:
  id: "Sample ID #"
  label: {column: Tumor type, negative: [Normal]}
  tables:
    - path: ../../cohorts/cancerseek/table6.csv
    - {path: ../../cohorts/cancerseek/table5.csv, columns: [Ω score]}
  features: ["* (?g/ml)", "* (U/ml)", "* (nM)", Ω score]
  subgroups: [Tumor type, AJCC Stage]
validation:
  folds_file: ../../cohorts/cancerseek/folds.csv
methods:
  auto: {}
  # Logistic regression on the test's eight proteins and its mutation score, as normal scores: the test
  # itself zeroes each protein below the controls' 95th percentile.
  cancerseek-approximation:
    kind: baseline
    learner: logistic
    features:
      - Ω score
      - CA-125 (U/ml)
      - CA19-9 (U/ml)
      - CEA (pg/ml)
      - HGF (pg/ml)
      - Myeloperoxidase (ng/ml)
      - OPN (pg/ml)
      - Prolactin (pg/ml)
      - TIMP-1 (pg/ml)
    fixed: {relevance: 0, l1_ratio: 0}
  # Its authors fitted this on these same people, over other folds.
  published-score:
    kind: score
    column: CancerSEEK Logistic Regression Score
