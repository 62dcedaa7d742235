result: hq
sites: {hq: {}, s1: {}, s2: {}, s3: {}}
tables:
  emp:
    rows: 400
    columns: {eno: {type: text}, ename: {type: text}, title: {type: text, not_null: true, distinct: 8}}
    key: [eno]
    fragments:
      emp1: {where: "title = 'Programmer'", at: s1}
      emp2: {where: "title <> 'Programmer'", at: s2}
  asg:
    rows: 1000
    columns: {eno: {type: text, not_null: true, distinct: 400}, pno: {type: text}, dur: {type: integer}}
    fragments:
      asg1: {follows: emp1, join: "asg.eno = emp.eno", at: s1}
      asg2: {follows: emp2, join: "asg.eno = emp.eno", at: s2}
