result: here
sites: {here: {}}
tables:
  emp:
    at: here
    rows: 40000
    indexes: eno
    columns: {eno: {type: integer, distinct: 40000}, ename: text, title: text}
  asg:
    at: here
    rows: 100000
    indexes: pno
    columns: {eno: {type: integer, distinct: 40000}, pno: {type: integer, distinct: 5000}, dur: integer}
  proj:
    at: here
    rows: 5000
    indexes: [pno, pname]
    columns: {pno: {type: integer, distinct: 5000}, pname: {type: text, distinct: 5000}, budget: integer}
