# MaxQuant's proteinGroups.txt, beside a sample sheet whose ids are the experiment names.
name: maxquant
output: results/maxquant
data:
  id: sample
  label: {column: group, negative: [control]}
  tables:
    - path: maxquant_samples.csv
    - path: maxquant_proteinGroups.txt
      shape: features-in-rows
      feature: Protein IDs
      samples: "LFQ intensity *"
      missing: [0]                    # MaxQuant writes 0 where it could not quantify
      unless: {Reverse: "+", Potential contaminant: "+", Only identified by site: "+"}
methods:
  auto: {impute: downshift}           # a missing intensity is usually a low one
