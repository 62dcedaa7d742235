CREATE TYPE stage AS ENUM ('open', 'paid', 'closed');
CREATE DOMAIN cents AS integer;
CREATE SCHEMA shop;
CREATE TABLE buyer (
    id bigint PRIMARY KEY, sponsor_id bigint REFERENCES buyer, email text NOT NULL UNIQUE CHECK (email ~ '^[a-z]+@[a-z]+$'),
    country char(2) NOT NULL CHECK (country IN ('de', 'fr', 'it')), note text
);
CREATE TABLE shop."Sale" (
    buyer_id bigint NOT NULL REFERENCES buyer, number integer, total cents NOT NULL CHECK (total >= 100), stage stage NOT NULL,
    made timestamptz NOT NULL, tags text[], PRIMARY KEY (buyer_id, number)
);
CREATE TABLE line (
    buyer_id bigint NOT NULL, number integer NOT NULL, amount numeric(6, 2), FOREIGN KEY (buyer_id, number) REFERENCES shop."Sale"
);
CREATE TABLE turnover (buyer_id bigint REFERENCES buyer, total bigint);
CREATE TABLE area (id integer PRIMARY KEY, outline polygon NOT NULL);
CREATE VIEW spending AS SELECT buyer_id, sum(total) AS total FROM shop."Sale" GROUP BY buyer_id;
CREATE FUNCTION grade(pay integer) RETURNS integer IMMUTABLE STRICT LANGUAGE sql AS 'SELECT pay / 1000';
