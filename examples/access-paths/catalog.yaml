tables:
  emp:
    rows: 100000
    key: eno
    clustered: eno
    indexes: [ename, city, age]
    columns:
      eno: {type: integer, min: 1, max: 100000}
      ename: {type: text, distinct: 50000}
      title: {type: text, distinct: 8}
      city: {type: text, distinct: 200}
      age: {type: integer, distinct: 50, min: 18, max: 67}
  pay:
    rows: 100000
    ordered: eno
    columns:
      eno: {type: integer, not_null: true, references: emp, distinct: 100000, min: 1, max: 100000}
      sal: {type: integer, distinct: 5000}
  proj:
    rows: 10000
    key: pno
    columns:
      pno: {type: integer}
      pname: {type: text, distinct: 10000}
      budget: {type: integer, distinct: 1000}
  asg:
    rows: 300000
    links: [pno]
    columns:
      eno: {type: integer, not_null: true, references: emp, distinct: 100000}
      pno: {type: integer, not_null: true, references: proj, distinct: 10000}
      dur: {type: integer, distinct: 48}
