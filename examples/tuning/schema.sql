CREATE TABLE customer (id integer PRIMARY KEY, email text NOT NULL UNIQUE);
CREATE TABLE invoice (
    id integer PRIMARY KEY,
    customer_id integer NOT NULL REFERENCES customer,
    issued timestamp NOT NULL,
    total numeric(10, 2) NOT NULL
);
CREATE INDEX ON invoice (customer_id);
CREATE INDEX ON invoice (issued);
