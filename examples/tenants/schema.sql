CREATE TABLE project (id integer PRIMARY KEY, tenant_id integer NOT NULL, name text NOT NULL);
CREATE TABLE member (id integer PRIMARY KEY, tenant_id integer NOT NULL, name text NOT NULL, email text NOT NULL);
CREATE TABLE task (id integer PRIMARY KEY, project_id integer NOT NULL REFERENCES project, hours integer NOT NULL);
