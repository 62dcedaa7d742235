# A row is one byte, so that rows are the sizes of the profile.
sites: {s1: {}, s2: {}, s3: {}}
tables:
  emp:
    at: s1
    rows: 1500
    columns:
      eno: {type: text, width: 1, custom: {factor: 0.3, size: 120}}
  asg:
    at: s2
    rows: 3000
    columns:
      eno: {type: text, width: 0.5, custom: {factor: 0.8, size: 400}}
      pno: {type: text, width: 0.5, custom: {factor: 1.0, size: 400}}
  proj:
    at: s3
    rows: 2000
    columns:
      pno: {type: text, width: 1, custom: {factor: 0.4, size: 200}}
