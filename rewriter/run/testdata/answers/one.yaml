schema: schema.sql
tables:
  nothing: {data: data/nothing.csv}
  frozen: {data: data/frozen.csv}
  dept: {data: data/dept.csv}
  proj: {data: data/proj.csv}
  work: {data: data/work.csv}
  emp: {data: data/emp.csv}
  shop: {data: data/shop.csv}
  item: {data: data/item.csv}
  sale: {data: data/sale.csv}
