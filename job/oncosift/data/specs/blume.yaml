# Blume et al. 2020, as imputed for DEcancer: 141 people. The id's first three digits nearly give the label.
name: blume
output: results
data:
  id: patients
  label: {column: classification, negative: [Healthy]}
  tables:
    - path: SP339-imputed_data.csv   # or DP, SP003, SP006, SP007, SP333; to join several, give each a prefix
    # - path: sites.csv              # with batch: site, for validation.by_batch
  ignore: ["*spion"]                 # the preparation's name
validation:
  folds_file: folds.csv
methods:
  auto: {}
