# Approximations of DELFI and GEMINI from the columns at hand, beside auto.
# First: oncosift fetch lucas
name: lucas-comparators
output: ../../studies/lucas-comparators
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
  auto: {}
  # A penalised logistic regression on the fragment ratios themselves, not their principal components.
  delfi-approximation:
    kind: baseline
    learner: logistic
    features: ["ratio_*", "zscore_*"]
    fixed: {relevance: 0}
  # GEMINI's one input, as the file has it: its regions were not chosen again within each fold.
  gemini-approximation:
    kind: score
    column: Regional difference in single molecule C>A frequency (per Mb of evaluable bases)
