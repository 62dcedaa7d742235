result: s5
sites: {s1: {}, s2: {}, s3: {}, s4: {}, s5: {}}
tables:
  emp:
    rows: 400
    columns:
      eno: {type: text, distinct: 400}
      ename: {type: text}
      title: {type: text}
    key: [eno]
    clustered: [eno]
    fragments:
      emp1: {where: "eno <= 'E3'", at: s3, rows: 200}
      emp2: {where: "eno > 'E3'", at: s4, rows: 200}
  asg:
    rows: 1000
    columns:
      eno: {type: text, distinct: 400, not_null: true}
      pno: {type: text}
      resp: {type: text, distinct: 50}
      dur: {type: integer}
    clustered: [resp]
    fragments:
      asg1: {where: "eno <= 'E3'", at: s1, rows: 500}
      asg2: {where: "eno > 'E3'", at: s2, rows: 500}
