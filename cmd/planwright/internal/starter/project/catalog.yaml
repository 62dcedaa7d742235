# Where the data is. Paths are relative to this file, and statistics are gathered from the data.
schema: schema.sql
result: hq                     # where answers are wanted

sites:
  hq: {}
  east: {}
  west: {}

network:
  latency: 0.02                # seconds a message
  bandwidth: 1250000           # bytes a second

tables:
  product:
    data: data/product.csv
    at: [hq, west]             # a copy at each

  customer:
    data: data/customer.csv
    fragments:                 # cut by rows
      customer_east: {where: "region = 'east'", at: east}
      customer_west: {where: "region <> 'east'", at: west}

  purchase:
    data: data/purchase.csv
    fragments:                 # each purchase is stored with its customer
      purchase_east: {follows: customer_east, join: "purchase.customer_id = customer.id", at: east}
      purchase_west: {follows: customer_west, join: "purchase.customer_id = customer.id", at: west}
