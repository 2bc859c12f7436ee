# The nine comparators of AutoCancer's Figure 2C, and an approximation of Lung-CLiP, beside auto.
# First: oncosift fetch nsclc
name: nsclc-comparators
output: ../../studies/nsclc-comparators
data:
  id: patientID
  label: {column: label, positive: [1]}
  tables:
    - path: ../../cohorts/nsclc/discovery_samples.csv
  sets:
    - {path: ../../cohorts/nsclc/discovery_variants.csv, item: gene}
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
  auto: {}
  bilstm: {}
  mlp: {}
  extra-trees: {}
  forest: {}
  sgd: {}
  boosting: {}
  svm: {}
  adaboost: {}
  gaussian-process: {}
  # Lung-CLiP scores each variant, then joins a person's variants with copy-number counts. Here one model
  # does both, and no variant is labelled by a tumour.
  lung-clip-approximation:
    kind: baseline
    learner: multiple-instance
    ignore: [gene, Chr, Position, Sex, Age (years), Smoker, "Plasma *"]
