# cancerseek.yaml without the shortcut of the printed assay limits: the figure to believe.
# First, from the repository's root: oncosift fetch cancerseek
name: decancer-cancerseek-harmonised
output: ../../studies/decancer-cancerseek-harmonised
data:
  id: "Sample ID #"
  label: {column: Tumor type, negative: [Normal]}
  tables:
    - path: ../../cohorts/cancerseek/table6.csv
    - {path: ../../cohorts/cancerseek/table5.csv, columns: [Ω score]}
    - {path: ../../cohorts/cancerseek/table4.csv, id: "Plasma sample ID #", columns: [Age, Sex, Race]}
  features: ["* (?g/ml)", "* (U/ml)", "* (nM)"]   # the 39 proteins, by their units
  ignore: ["Patient ID #", "CancerSEEK *"]
  subgroups: [Tumor type, AJCC Stage]
  demographics: [Age, Sex, Race]
  censored: harmonise   # each protein is clipped to its tightest limits
validation:
  folds_file: ../../cohorts/cancerseek/folds.csv
  specificity: 0.99
methods:
  P: {kind: decancer}
