# DIA-NN's protein-group matrix, beside a sample sheet in Excel.
name: diann
output: results/diann
data:
  id: analytical_sample external_id
  label: {column: grouping1, negative: [Healthy]}
  tables:
    - path: diann_metadata.xlsx
    - path: diann_pg_matrix.tsv
      shape: features-in-rows
      feature: Protein.Group
      # samples: 'D:\runs\*.raw'      # where the headers are paths, the id is what * stands for
  group: subject external_id
  ignore: [biological_sample external_id]
methods:
  auto: {impute: downshift}           # a missing intensity is usually a low one
