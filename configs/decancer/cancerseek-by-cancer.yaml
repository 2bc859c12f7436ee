# The paper's Figure 3, on a 20% hold-out: 24 contrasts, each as DEcancer_P and DEcancer_PDE.
# First, from the repository's root: oncosift fetch cancerseek
name: decancer-cancerseek-by-cancer
output: ../../studies/decancer-cancerseek-by-cancer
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
  holdout: 0.2
  stratify: [AJCC Stage]   # beside the tumour type
  specificity: 0.99
methods:
  breast-vs-free-P: &P
    kind: decancer
    splits: 30   # the paper has 200
    label: &breast-vs-free {column: Tumor type, positive: [Breast], negative: [Normal]}
  breast-vs-free-PDE: &PDE
    <<: *P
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
  breast-vs-other-cancers-P:
    <<: *P
    label: &breast-vs-other-cancers
      column: Tumor type
      positive: [Breast]
      negative: [Colorectum, Esophagus, Liver, Lung, Ovary, Pancreas, Stomach]
  breast-vs-other-cancers-PDE: {<<: *PDE, label: *breast-vs-other-cancers}
  breast-vs-rest-P:
    <<: *P
    label: &breast-vs-rest {column: Tumor type, positive: [Breast]}
  breast-vs-rest-PDE: {<<: *PDE, label: *breast-vs-rest}

  colorectum-vs-free-P:
    <<: *P
    label: &colorectum-vs-free {column: Tumor type, positive: [Colorectum], negative: [Normal]}
  colorectum-vs-free-PDE: {<<: *PDE, label: *colorectum-vs-free}
  colorectum-vs-other-cancers-P:
    <<: *P
    label: &colorectum-vs-other-cancers
      column: Tumor type
      positive: [Colorectum]
      negative: [Breast, Esophagus, Liver, Lung, Ovary, Pancreas, Stomach]
  colorectum-vs-other-cancers-PDE: {<<: *PDE, label: *colorectum-vs-other-cancers}
  colorectum-vs-rest-P:
    <<: *P
    label: &colorectum-vs-rest {column: Tumor type, positive: [Colorectum]}
  colorectum-vs-rest-PDE: {<<: *PDE, label: *colorectum-vs-rest}

  esophagus-vs-free-P:
    <<: *P
    label: &esophagus-vs-free {column: Tumor type, positive: [Esophagus], negative: [Normal]}
  esophagus-vs-free-PDE: {<<: *PDE, label: *esophagus-vs-free}
  esophagus-vs-other-cancers-P:
    <<: *P
    label: &esophagus-vs-other-cancers
      column: Tumor type
      positive: [Esophagus]
      negative: [Breast, Colorectum, Liver, Lung, Ovary, Pancreas, Stomach]
  esophagus-vs-other-cancers-PDE: {<<: *PDE, label: *esophagus-vs-other-cancers}
  esophagus-vs-rest-P:
    <<: *P
    label: &esophagus-vs-rest {column: Tumor type, positive: [Esophagus]}
  esophagus-vs-rest-PDE: {<<: *PDE, label: *esophagus-vs-rest}

  liver-vs-free-P:
    <<: *P
    label: &liver-vs-free {column: Tumor type, positive: [Liver], negative: [Normal]}
  liver-vs-free-PDE: {<<: *PDE, label: *liver-vs-free}
  liver-vs-other-cancers-P:
    <<: *P
    label: &liver-vs-other-cancers
      column: Tumor type
      positive: [Liver]
      negative: [Breast, Colorectum, Esophagus, Lung, Ovary, Pancreas, Stomach]
  liver-vs-other-cancers-PDE: {<<: *PDE, label: *liver-vs-other-cancers}
  liver-vs-rest-P:
    <<: *P
    label: &liver-vs-rest {column: Tumor type, positive: [Liver]}
  liver-vs-rest-PDE: {<<: *PDE, label: *liver-vs-rest}

  lung-vs-free-P:
    <<: *P
    label: &lung-vs-free {column: Tumor type, positive: [Lung], negative: [Normal]}
  lung-vs-free-PDE: {<<: *PDE, label: *lung-vs-free}
  lung-vs-other-cancers-P:
    <<: *P
    label: &lung-vs-other-cancers
      column: Tumor type
      positive: [Lung]
      negative: [Breast, Colorectum, Esophagus, Liver, Ovary, Pancreas, Stomach]
  lung-vs-other-cancers-PDE: {<<: *PDE, label: *lung-vs-other-cancers}
  lung-vs-rest-P:
    <<: *P
    label: &lung-vs-rest {column: Tumor type, positive: [Lung]}
  lung-vs-rest-PDE: {<<: *PDE, label: *lung-vs-rest}

  ovary-vs-free-P:
    <<: *P
    label: &ovary-vs-free {column: Tumor type, positive: [Ovary], negative: [Normal]}
  ovary-vs-free-PDE: {<<: *PDE, label: *ovary-vs-free}
  ovary-vs-other-cancers-P:
    <<: *P
    label: &ovary-vs-other-cancers
      column: Tumor type
      positive: [Ovary]
      negative: [Breast, Colorectum, Esophagus, Liver, Lung, Pancreas, Stomach]
  ovary-vs-other-cancers-PDE: {<<: *PDE, label: *ovary-vs-other-cancers}
  ovary-vs-rest-P:
    <<: *P
    label: &ovary-vs-rest {column: Tumor type, positive: [Ovary]}
  ovary-vs-rest-PDE: {<<: *PDE, label: *ovary-vs-rest}

  pancreas-vs-free-P:
    <<: *P
    label: &pancreas-vs-free {column: Tumor type, positive: [Pancreas], negative: [Normal]}
  pancreas-vs-free-PDE: {<<: *PDE, label: *pancreas-vs-free}
  pancreas-vs-other-cancers-P:
    <<: *P
    label: &pancreas-vs-other-cancers
      column: Tumor type
      positive: [Pancreas]
      negative: [Breast, Colorectum, Esophagus, Liver, Lung, Ovary, Stomach]
  pancreas-vs-other-cancers-PDE: {<<: *PDE, label: *pancreas-vs-other-cancers}
  pancreas-vs-rest-P:
    <<: *P
    label: &pancreas-vs-rest {column: Tumor type, positive: [Pancreas]}
  pancreas-vs-rest-PDE: {<<: *PDE, label: *pancreas-vs-rest}

  stomach-vs-free-P:
    <<: *P
    label: &stomach-vs-free {column: Tumor type, positive: [Stomach], negative: [Normal]}
  stomach-vs-free-PDE: {<<: *PDE, label: *stomach-vs-free}
  stomach-vs-other-cancers-P:
    <<: *P
    label: &stomach-vs-other-cancers
      column: Tumor type
      positive: [Stomach]
      negative: [Breast, Colorectum, Esophagus, Liver, Lung, Ovary, Pancreas]
  stomach-vs-other-cancers-PDE: {<<: *PDE, label: *stomach-vs-other-cancers}
  stomach-vs-rest-P:
    <<: *P
    label: &stomach-vs-rest {column: Tumor type, positive: [Stomach]}
  stomach-vs-rest-PDE: {<<: *PDE, label: *stomach-vs-rest}
