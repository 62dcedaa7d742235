result: hq
sites:
  hq: {}
  fast: {speed: 20}
  sealed: {cannot: receive}
  files: {cannot: [join, aggregate]}
  old: {cannot: optimize}
tables:
  emp: {at: hq, rows: 5000, key: eno, columns: {eno: integer, ename: {type: text, distinct: 5000}, sal: integer}}
  title: {at: [old, fast], rows: 100000, columns: {name: text, grade: {type: integer, distinct: 10}}}
  badge: {at: sealed, rows: 100000, indexes: eno, columns: {eno: {type: integer, distinct: 5000}, day: date}}
  trip: {at: files, rows: 100000, columns: {city: {type: integer, distinct: 50}, fare: integer}}
  city: {at: files, rows: 50, key: id, columns: {id: integer, country: {type: text, distinct: 5}}}
  proj: {at: old, rows: 1000, key: pno, indexes: pname, columns: {pno: integer, pname: {type: text, distinct: 1000}}}
  asg: {at: old, rows: 100000, indexes: pno, columns: {pno: {type: integer, distinct: 1000}, dur: integer}}
