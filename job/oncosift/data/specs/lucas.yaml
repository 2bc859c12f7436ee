# Mathios et al. 2021 and Bruhm et al. 2023, as prepared for AutoCancer: 287 people, 524 features.
name: lucas
output: results
data:
  id: Patient
  label: {column: Type, negative: [healthy]}
  tables:
    - path: frag_mutation_clinic.csv
  ignore: [id]            # the sequencing library's name
  subgroups: [Stage]      # restates the label, so it is reported on and not modelled
  demographics: [Age, Gender, Smoking_status]
validation:
  folds_file: folds.csv
methods:
  auto: {}
