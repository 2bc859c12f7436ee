# A mutation annotation file as a set, beside the roster. A person with no variant has an empty set.
name: maf
output: results/maf
data:
  id: Tumor_Sample_Barcode
  label: {column: FAB_classification, positive: [M3]}
  tables:
    - {path: tcga_laml_annot.tsv, columns: [FAB_classification]}
  sets:
    - path: tcga_laml.maf.gz
      item: Hugo_Symbol
      columns: [Variant_Classification, Variant_Type, i_TumorVAF_WU]
      unless: {Variant_Classification: [Silent]}
