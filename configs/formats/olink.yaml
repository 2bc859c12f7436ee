# An Olink NPX export, which has one row per sample and assay, beside a sample sheet.
name: olink
output: results/olink
data:
  id: SampleID
  label: {column: Diagnosis, negative: [Healthy]}
  tables:
    - path: olink_samples.csv
    - path: olink_npx.csv
      shape: long
      feature: OlinkID                # Assay reads better, but a protein on two panels has it twice
      value: NPX                      # values under LOD are used as measured
      where: {QC_Warning: [PASS]}     # any other result becomes a missing value
      unless: {SampleID: ["CONTROL*"]}
  batch: PlateID
