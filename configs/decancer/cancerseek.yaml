# The paper's Figures 1 and 2, all cancers against cancer-free, on five fixed folds.
# For the figures to believe: --set data.censored=harmonise
# First, from the repository's root: oncosift fetch cancerseek
name: decancer-cancerseek
output: ../../studies/decancer-cancerseek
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
  censored: as-printed   # as in the paper; the printed limits flatter it, so believe `harmonise`
validation:
  folds_file: ../../cohorts/cancerseek/folds.csv
  specificity: 0.99
methods:
  P: {kind: decancer}
  PDE:
    kind: decancer
    features: ["* (?g/ml)", "* (U/ml)", "* (nM)", Ω score, Age, Sex, Race]
    select: false
    learner_from: [
      AFP (pg/ml), Angiopoietin-2 (pg/ml), AXL (pg/ml), CA-125 (U/ml), CA 15-3 (U/ml), CA19-9 (U/ml),
      CD44 (ng/ml), CEA (pg/ml), CYFRA 21-1 (pg/ml), DKK1 (ng/ml), Endoglin (pg/ml), FGF2 (pg/ml),
      Follistatin (pg/ml), Galectin-3 (ng/ml), G-CSF (pg/ml), GDF15 (ng/ml), HE4 (pg/ml), HGF (pg/ml),
      IL-6 (pg/ml), IL-8 (pg/ml), Kallikrein-6 (pg/ml), Leptin (pg/ml), Mesothelin (ng/ml),
      Midkine (pg/ml), Myeloperoxidase (ng/ml), NSE (ng/ml), OPG (ng/ml), OPN (pg/ml), PAR (pg/ml),
      Prolactin (pg/ml), sEGFR (pg/ml), sFas (pg/ml), SHBG (nM), sHER2/sEGFR2/sErbB2 (pg/ml),
      sPECAM-1 (pg/ml), TGFa (pg/ml), Thrombospondin-2 (pg/ml), TIMP-1 (pg/ml), TIMP-2 (pg/ml),
    ]
