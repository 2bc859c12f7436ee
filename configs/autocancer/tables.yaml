# The paper's Tables 1 and 2 (with and without feature selection), each with and without the two columns
# that only a tumour can give.
# First, from the repository's root: oncosift fetch nsclc
name: autocancer-tables
output: ../../studies/autocancer-tables
data:
  id: patientID
  label: {column: label, positive: [1]}
  tables:
    - path: ../../cohorts/nsclc/discovery_samples.csv
  sets:
    - {path: ../../cohorts/nsclc/discovery_variants.csv, item: gene}
  ignore: [split_info, Histology label]
  keep: [has_matched_tumor, tumor_adjudicated]   # only to reproduce the paper: no screening test knows them
  subgroups: [stage_code]
  demographics: [Sex, Age (years), Smoker]
external:
  tables:
    - path: ../../cohorts/nsclc/external_samples.csv
  sets:
    - {path: ../../cohorts/nsclc/external_variants.csv, item: gene}
validation:
  folds_file: ../../cohorts/nsclc/folds.csv
  seeds: [0, 1]
methods:
  selection-with-tumour: &search {kind: autocancer}
  no-selection-with-tumour: {<<: *search, select_features: false}
  auto-with-tumour: {kind: auto}
  selection: {<<: *search, ignore: &tumour [has_matched_tumor, tumor_adjudicated]}
  no-selection: {<<: *search, select_features: false, ignore: *tumour}
  auto: {ignore: *tumour}

  # A diagnosis, not an estimate: these columns were picked out after seeing the external labels.
  selection-with-tumour-without-plasma: {<<: *search, ignore: ["Plasma *"]}
  selection-without-plasma: {<<: *search, ignore: &both [has_matched_tumor, tumor_adjudicated, "Plasma *"]}
  auto-without-plasma: {kind: auto, ignore: *both}
