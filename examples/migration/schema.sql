-- The schema while the migration runs: it has the old names and the new ones.

CREATE TABLE client (id integer PRIMARY KEY, name text NOT NULL, phone text);
CREATE TABLE customer (id integer PRIMARY KEY, full_name text NOT NULL);
CREATE TABLE phone (customer_id integer PRIMARY KEY REFERENCES customer, number text NOT NULL);

CREATE TABLE invoice (
    id          integer PRIMARY KEY,
    customer_id integer NOT NULL,
    is_paid     boolean NOT NULL,
    paid_at     timestamp,
    ref         text NOT NULL,
    reference   text NOT NULL
);
