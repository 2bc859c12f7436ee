# Cohen et al. 2018, as used by DEcancer: 1,817 people, 39 proteins.
name: cancerseek
output: results
data:
  id: "Sample ID #"
  label: {column: Tumor type, negative: [Normal]}
  tables:
    - path: table6.csv                                # proteins
    - {path: table5.csv, columns: [Ω score]}          # mutations
    - {path: table4.csv, id: "Plasma sample ID #", columns: [Age, Sex, Race]}
  features: ["* (?g/ml)", "* (U/ml)", "* (nM)"]       # the proteins, by their units
  ignore: ["Patient ID #", "CancerSEEK *"]            # the published test's own score and verdict
  subgroups: [Tumor type, AJCC Stage]
  demographics: [Age, Sex, Race]
  censored: harmonise   # the printed limits alone tell cases from controls; as-printed reproduces the paper
validation:
  folds_file: folds.csv
methods:
  auto: {}
  # with-dna-and-demographics:
  #   kind: auto
  #   features: ["* (?g/ml)", "* (U/ml)", "* (nM)", Ω score, Age, Sex, Race]
