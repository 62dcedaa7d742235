# No site has a dsn, so each is an embedded database that is filled from the data files.
schema: schema.sql
result: app
sites: {app: {}, tracker: {}}
tables:
  project: {data: data/project.csv, at: app}
  member: {data: data/member.csv, at: app}
  task: {data: data/task.csv, at: tracker}
