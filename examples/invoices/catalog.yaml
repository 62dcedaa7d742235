# Planwright stands at the office, and statistics are gathered from the data files.
result: office
sites: {office: {}, accounts: {}, warehouse: {}}
network: {via: office}
tables:
  invoice:
    at: accounts
    data: data/invoice.csv
    columns: {id: {type: integer}, amount: {type: integer}, paid: {type: integer}}
  item:
    at: warehouse
    data: data/item.csv
    columns: {invoice_id: {type: integer}, product: {type: text}}
