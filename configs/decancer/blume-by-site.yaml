# Blume's six preparations without the shortcut of the site: no site is in both training and test.
# First, from the repository's root: oncosift fetch blume
name: decancer-blume-by-site
output: ../../studies/decancer-blume-by-site
data:
  id: patients
  label: {column: classification, negative: [Healthy]}
  tables:
    - {path: ../../cohorts/blume/DP-imputed_data.csv, prefix: "DP:"}
    - {path: ../../cohorts/blume/SP003-imputed_data.csv, prefix: "SP003:"}
    - {path: ../../cohorts/blume/SP006-imputed_data.csv, prefix: "SP006:"}
    - {path: ../../cohorts/blume/SP007-imputed_data.csv, prefix: "SP007:"}
    - {path: ../../cohorts/blume/SP333-imputed_data.csv, prefix: "SP333:"}
    - {path: ../../cohorts/blume/SP339-imputed_data.csv, prefix: "SP339:"}
    - path: ../../cohorts/blume/sites.csv
  ignore: ["*spion"]   # the preparation's name
  group: site
validation:
  folds: 5   # five sites have controls
methods:
  DP: {kind: decancer, features: ["DP:*"]}
  SP003: {kind: decancer, features: ["SP003:*"]}
  SP006: {kind: decancer, features: ["SP006:*"]}
  SP007: {kind: decancer, features: ["SP007:*"]}
  SP333: {kind: decancer, features: ["SP333:*"]}
  SP339: {kind: decancer, features: ["SP339:*"]}
