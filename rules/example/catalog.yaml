# The tables that examples are written about.
sites: {s1: {}, s2: {}, s3: {}}
tables:
  # Whole, in a file that is sorted by salary.
  pay:
    at: s3
    rows: 20
    key: title
    ordered: sal
    columns:
      title: text
      sal: {type: integer, distinct: 10, min: 1000, max: 9000}
  # Cut by rows.
  emp:
    rows: 400
    key: eno
    clustered: eno
    indexes: [title]
    columns:
      eno: text
      ename: {type: text, not_null: true, distinct: 380}
      title: {type: text, references: pay, distinct: 20, nulls: 0.05}
    fragments:
      emp1: {where: "eno <= 'E3'", at: s1}
      emp2: {where: "eno > 'E3'", at: s2}
  # Cut by columns.
  proj:
    rows: 50
    key: pno
    columns:
      pno: text
      pname: {type: text, not_null: true, distinct: 50}
      budget: {type: integer, distinct: 40, min: 10000, max: 500000}
      loc: {type: text, distinct: 5}
    fragments:
      proj1: {columns: [pno, budget], at: s3}
      proj2: {columns: [pno, pname, loc], at: [s2, s3]}
  # Each row lies with its employee, and is chained to it.
  asg:
    rows: 2000
    key: [eno, pno]
    indexes: [resp, dur]
    links: [eno]
    columns:
      eno: {type: text, references: emp, distinct: 400}
      pno: {type: text, references: proj, distinct: 50}
      resp: {type: text, distinct: 8}
      dur: {type: integer, distinct: 48, min: 1, max: 48}
    fragments:
      asg1: {follows: emp1, join: "asg.eno = emp.eno", at: s1}
      asg2: {follows: emp2, join: "asg.eno = emp.eno", at: s2}
  shift:
    at: s3
    rows: 9000
    indexes: [began]
    columns:
      began: timestamp
      hours: integer
      badge: uuid
  # Large enough for the methods that pay only on many rows.
  sale:
    at: s1
    rows: 1000000
    columns:
      ticket: {type: integer, distinct: 1000000, min: 1, max: 1000000}
      till: {type: integer, distinct: 100}
  refund:
    at: s2
    rows: 200000
    columns:
      receipt: {type: bigint, distinct: 80640, min: 800000, max: 1000000}
  # Large, and cut in ways that a join of the two cannot use.
  visit:
    rows: 1000000
    columns: {door: {type: integer, not_null: true}, guest: {type: integer, distinct: 100000}}
    fragments:
      visit1: {where: door < 10, at: s1}
      visit2: {where: door >= 10, at: s2}
  booking:
    rows: 1000000
    columns: {desk: {type: integer, not_null: true}, holder: {type: integer, distinct: 100000}}
    fragments:
      booking1: {where: desk < 10, at: s1}
      booking2: {where: desk >= 10, at: s2}
  # Has a key that is a number.
  post:
    at: s3
    rows: 5000
    key: id
    columns: {id: integer, score: integer}
  review:
    at: s1
    rows: 20000
    columns: {reviewed: {type: integer, references: post, not_null: true}, stars: integer}
