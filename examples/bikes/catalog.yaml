# No site has a dsn, so each is an embedded database that is filled from the data files.
schema: schema.sql
result: hq
sites: {hq: {}, lyon: {}, porto: {}}
tables:
  plan: {data: data/plan.csv, at: hq}
  rider: {data: data/rider.csv, at: hq}
  ride:
    data: data/ride.csv
    fragments:
      ride_lyon: {where: "city = 'Lyon'", at: lyon}
      ride_porto: {where: "city = 'Porto'", at: porto}
