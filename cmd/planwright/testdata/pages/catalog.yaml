result: hq
sites: {hq: {}, חיפה: {}, عمان: {}, rotterdam_warehouse: {}}
tables:
  small: {at: חיפה, rows: 10, columns: {k: {type: int}, א: {type: int}, ב: {type: int}}}
  large: {at: عمان, rows: 100000, columns: {k: {type: int}, v: {type: text}}}
