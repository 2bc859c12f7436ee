# Chabon et al. 2020, as prepared for AutoCancer: 160 people, and 94 in an external cohort.
name: nsclc
output: results
data:
  id: patientID
  label: {column: label, positive: [1]}
  tables:
    - path: discovery_samples.csv
  sets:
    - {path: discovery_variants.csv, item: gene}
  ignore:
    - split_info
    - Histology label     # the label, inverted
    - has_matched_tumor   # these two need the tumour, so no screening test can know them
    - tumor_adjudicated
  subgroups: [stage_code]
  demographics: [Sex, Age (years), Smoker]
external:
  tables:
    - path: external_samples.csv
  sets:
    - {path: external_variants.csv, item: gene}
validation:
  folds_file: folds.csv
methods:
  auto: {}
