# The paper's Figure 3B: variants, clinical columns and both.
# First, from the repository's root: oncosift fetch nsclc
name: autocancer-ablation-modalities-nsclc
output: ../../studies/autocancer-ablation-modalities-nsclc
data:
  id: patientID
  label: {column: label, positive: [1]}
  tables:
    - path: ../../cohorts/nsclc/discovery_samples.csv
  sets:
    - {path: ../../cohorts/nsclc/discovery_variants.csv, item: gene}
  # The paper's model reads has_matched_tumor, which no screening test can know.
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
  variants+clinical: {kind: autocancer}
  variants:
    kind: autocancer
    ignore: &clinical ["cnv_*", Age (years), Sex, Smoker, "Plasma *", snv_valid_len]
  clinical: {kind: autocancer, features: *clinical}
