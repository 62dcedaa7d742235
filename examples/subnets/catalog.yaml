# Network flows, by their source address as a number. 167903232 is 10.2.0.0.
result: office
sites: {office: {}, lab: {}, plant: {}}
tables:
  flow:
    columns:
      address: {type: bigint}
      octets: {type: bigint}
    fragments:
      flow_lab: {where: "address < 167903232", at: lab, rows: 1000000}
      flow_plant: {where: "address >= 167903232", at: plant, rows: 1000000}
