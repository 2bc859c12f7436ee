# The paper's Figure 3A, and the three combinations of modalities that it leaves out.
# First, from the repository's root: oncosift fetch lucas
name: autocancer-ablation-modalities-lucas
output: ../../studies/autocancer-ablation-modalities-lucas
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
  mutation+fragmentome+clinical: {kind: autocancer}
  mutation:
    kind: autocancer
    features: &mutation ["Regional difference *"]
  fragmentome:
    kind: autocancer
    features: &fragmentome ["zscore_*", "ratio_*"]
  clinical:
    kind: autocancer
    features: &clinical
      [Age, Gender, Smoking_status, bmi, IL6, CEA, CRP, YKL40, neutrophile_wbc_ratio, cfdna_conc, COPD]
  mutation+fragmentome: {kind: autocancer, ignore: *clinical}
  mutation+clinical: {kind: autocancer, ignore: *fragmentome}
  fragmentome+clinical: {kind: autocancer, ignore: *mutation}
