CREATE SCHEMA hr;
CREATE TYPE mood AS ENUM ('sad', 'glad');
CREATE DOMAIN price AS numeric(8,2);
CREATE TABLE country (code char(2) PRIMARY KEY, name text NOT NULL UNIQUE);
CREATE TABLE hr."Staff List" (
    id serial PRIMARY KEY, "Full Name" varchar(30), "order" int CHECK ("order" > 0), mood mood, tags text[], doc jsonb,
    seen timestamptz, active boolean, ratio real, uid uuid, country char(2) REFERENCES country
);
CREATE INDEX staff_order ON hr."Staff List" ("order" DESC, id);
CREATE INDEX ON hr."Staff List" (lower("Full Name"));
CLUSTER hr."Staff List" USING staff_order;
CREATE TABLE sale (id int, day date, kind text, amount price, skew int, PRIMARY KEY (id, day, kind)) PARTITION BY RANGE (day);
CREATE TABLE sale_old PARTITION OF sale FOR VALUES FROM (MINVALUE) TO ('2024-01-01');
CREATE TABLE sale_new PARTITION OF sale FOR VALUES FROM ('2024-01-01') TO ('2025-01-01') PARTITION BY LIST (kind);
CREATE TABLE hr."Web Sales" PARTITION OF sale_new FOR VALUES IN ('web', 'it''s "x"');
CREATE TABLE sale_rest PARTITION OF sale_new DEFAULT;
CREATE INDEX ON sale_old (amount);
CREATE INDEX ON sale_old USING brin (id) WHERE id > 7;
CREATE TABLE refund (id int, day date, kind text, FOREIGN KEY (id, day, kind) REFERENCES sale);
CREATE TABLE log (n int PRIMARY KEY);
CREATE TABLE log_more (extra int) INHERITS (log);
CREATE TABLE hashed (n int) PARTITION BY HASH (n);
CREATE TABLE hashed0 PARTITION OF hashed FOR VALUES WITH (MODULUS 1, REMAINDER 0);
CREATE VIEW big_sale AS SELECT id, amount FROM sale WHERE amount > 100 AND kind IN ('web', 'shop');
CREATE VIEW counting AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 3) SELECT i FROM n;
CREATE VIEW sampled AS SELECT id FROM sale TABLESAMPLE SYSTEM (10);
CREATE FUNCTION secret() RETURNS text LANGUAGE sql AS $$ SELECT 'hunter2; CREATE TABLE no (n int)' $$;
GRANT SELECT ON country TO PUBLIC;

INSERT INTO country VALUES ('fr', 'France'), ('nz', 'New Zealand');
INSERT INTO hr."Staff List"
SELECT i, 'a, "b" \ ' || i % 3, i, 'glad', ARRAY['x', (i % 2)::text], '{"a": 1}', '2024-01-01 10:00+02', i % 2 = 0, i / 3.0, md5(i::text)::uuid, 'fr'
FROM generate_series(1, 20) i;
-- Nine in ten have a skew of 0.
INSERT INTO sale
SELECT i, date '2023-07-01' + i % 400, (ARRAY['web', 'shop'])[i % 2 + 1], i % 500, CASE WHEN i % 10 = 0 THEN i ELSE 0 END
FROM generate_series(1, 4000) i;
INSERT INTO log VALUES (1);
INSERT INTO log_more VALUES (1, 1), (2, 2);
ANALYZE;
