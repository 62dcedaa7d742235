# Two sites on a slow line. Statistics are gathered from the data files.
schema: schema.sql
result: support
sites: {support: {}, shop: {}}
network: {latency: 0.005, bandwidth: 50000}
tables:
  seller: {data: data/seller.csv, at: shop}
  sale: {data: data/sale.csv, at: shop}
  refund: {data: data/refund.csv, at: support}
