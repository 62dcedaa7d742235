CREATE TABLE account (id integer PRIMARY KEY, email text NOT NULL, nickname text, password_hash text NOT NULL);
CREATE TABLE login (id integer PRIMARY KEY, account_id integer REFERENCES account, made timestamptz NOT NULL);
