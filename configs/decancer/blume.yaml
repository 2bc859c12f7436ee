# Blume's six preparations (the paper's Figure 5) and the no-selection controls (Figure 4), on five fixed
# folds. For the paper's design: --set validation.folds_file=null --set validation.holdout=0.22
# First, from the repository's root: oncosift fetch blume
name: decancer-blume
output: ../../studies/decancer-blume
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
    - {path: ../../cohorts/blume/SP003-beyond-DP.csv, prefix: "SP003-only:"}
    - {path: ../../cohorts/blume/SP006-beyond-DP.csv, prefix: "SP006-only:"}
    - {path: ../../cohorts/blume/SP007-beyond-DP.csv, prefix: "SP007-only:"}
    - {path: ../../cohorts/blume/SP333-beyond-DP.csv, prefix: "SP333-only:"}
    - {path: ../../cohorts/blume/SP339-beyond-DP.csv, prefix: "SP339-only:"}
  ignore: ["*spion"]   # the preparation's name
validation:
  folds_file: ../../cohorts/blume/folds.csv
methods:
  DP: {kind: decancer, features: ["DP:*"]}
  SP003: {kind: decancer, features: ["SP003:*"]}
  SP006: {kind: decancer, features: ["SP006:*"]}
  SP007: {kind: decancer, features: ["SP007:*"]}
  SP333: {kind: decancer, features: ["SP333:*"]}
  SP339: {kind: decancer, features: ["SP339:*"]}

  # A forest on every protein that the nanoparticle shows and depleted plasma does not.
  SP003-control: &control
    kind: decancer
    features: ["SP003-only:*"]
    select: false
    augmentation: none
    learners: forest
  SP006-control: {<<: *control, features: ["SP006-only:*"]}
  SP007-control: {<<: *control, features: ["SP007-only:*"]}
  SP333-control: {<<: *control, features: ["SP333-only:*"]}
  SP339-control: {<<: *control, features: ["SP339-only:*"]}
