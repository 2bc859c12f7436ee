# A journal supplement as published: a title row, line breaks in headers, percentages, ND and a footnote.
name: supplement
output: results/supplement
data:
  id: Patient
  label: {column: Patient Type, negative: [Healthy]}
  tables:
    - path: cristiano2019_tableS7.csv
      below: [ND]                     # here "not detected"; by default ND means no value
  features: [Median cfDNA Fragment Size (bp), "Correlation of *", "Fraction of Reads *"]
  subgroups: [Patient Type, Stage at Diagnosis]
