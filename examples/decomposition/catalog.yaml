schema: schema.sql
result: hq
sites: {hq: {}, branch: {}}
tables:
  emp: {at: branch, rows: 400, columns: {ename: {distinct: 400}, title: {distinct: 8}}}
  proj: {at: hq, rows: 100, columns: {pname: {distinct: 100}}}
  asg: {at: hq, rows: 1000, columns: {eno: {distinct: 400}, pno: {distinct: 100}, dur: {distinct: 48}}}
