sites: {s1: {}, s2: {}, s3: {}, s4: {}}
tables:
  emp:
    at: s1
    rows: 8
    columns: {eno: {type: text, distinct: 8}, ename: text, title: {type: text, distinct: 4}}
  pay:
    at: s2
    rows: 4
    columns: {title: {type: text, distinct: 4}, sal: integer}
  proj:
    at: s3
    rows: 5
    columns: {pno: {type: text, distinct: 5}, pname: {type: text, distinct: 5}}
  asg:
    at: s4
    rows: 10
    columns: {eno: {type: text, distinct: 8}, pno: {type: text, distinct: 5}}
