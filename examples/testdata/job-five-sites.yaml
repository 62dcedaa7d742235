# The Join Order Benchmark on five sites, as docs/strategies.md measures it. The schema and statistics are not in this repository.
schema: [schema.sql, fkindexes.sql]
statistics: stats.json
result: hq
sites: {hq: {}, people: {}, films: {}, facts: {}, trade: {}}
network: {latency: 0.01, bandwidth: 12500000}
tables:
  aka_name: {at: people}
  aka_title: {at: films}
  cast_info: {at: people}
  char_name: {at: people}
  comp_cast_type: {at: [hq, people, films, facts, trade]}
  company_name: {at: trade}
  company_type: {at: [hq, people, films, facts, trade]}
  complete_cast: {at: films}
  info_type: {at: [hq, people, films, facts, trade]}
  keyword: {at: facts}
  kind_type: {at: [hq, people, films, facts, trade]}
  link_type: {at: [hq, people, films, facts, trade]}
  movie_companies: {at: trade}
  movie_info: {at: facts}
  movie_info_idx: {at: facts}
  movie_keyword: {at: facts}
  movie_link: {at: films}
  name: {at: people}
  person_info: {at: people}
  role_type: {at: [hq, people, films, facts, trade]}
  title: {at: films}
