result: hq
sites:
  hq: {custom: {toll: 10}}
  s1: {custom: {toll: 1}}
tables:
  managers: {at: hq, rows: 20, key: eno, columns: {eno: {type: text, domain: 1000}}}
  members: {at: s1, rows: 1000, key: eno, columns: {eno: text}}
  staff: {at: hq, rows: 900, key: eno, columns: {eno: text}}
