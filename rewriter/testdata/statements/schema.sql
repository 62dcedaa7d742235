CREATE TABLE region (id integer PRIMARY KEY, name text NOT NULL);
CREATE TABLE buyer (id integer PRIMARY KEY, region_id integer NOT NULL REFERENCES region, email text NOT NULL UNIQUE, note text);
CREATE TABLE sale (
    id integer PRIMARY KEY, buyer_id integer NOT NULL REFERENCES buyer, code text NOT NULL UNIQUE,
    total integer NOT NULL, made timestamp NOT NULL, paid timestamptz, sent timestamp
);
CREATE TABLE claim (buyer_id integer, amount integer);
CREATE TABLE visit (id integer PRIMARY KEY, buyer_id integer REFERENCES buyer);
CREATE INDEX ON visit (buyer_id);
CREATE INDEX ON buyer (region_id);
CREATE INDEX ON sale (buyer_id);
CREATE INDEX ON sale (made);
CREATE INDEX ON sale (paid);
CREATE TABLE ticket (
    id integer PRIMARY KEY, buyer_id integer, agent_id integer, seller_id integer, status text, email varchar(40), tags integer[], opened timestamp
);
CREATE INDEX ON ticket (buyer_id) WHERE status = 'open';
CREATE INDEX ON ticket USING hash (agent_id);
CREATE INDEX dropped ON ticket USING hash (seller_id);
CREATE INDEX ON ticket (lower((email)::text));
CREATE INDEX ON ticket USING gin (tags);
CREATE INDEX ON ticket ((opened::date));
CREATE INDEX ON ticket (opened);
DROP INDEX dropped;
ALTER TABLE ticket RENAME status TO state;
CREATE VIEW spending AS SELECT buyer_id, sum(total) AS total FROM sale GROUP BY buyer_id;
CREATE VIEW ranking AS SELECT id, buyer_id, rank() OVER (PARTITION BY buyer_id ORDER BY total DESC) AS place FROM sale;

INSERT INTO region SELECT n, 'r' || n FROM generate_series(1, 20) n;
INSERT INTO buyer SELECT n, n % 19 + 1, 'b' || n, nullif('n' || n % 7, 'n0') FROM generate_series(1, 2000) n;
INSERT INTO sale SELECT n, n * 3 % 1990 + 1, 'c' || n, n * 17 % 500, t, t + interval '2 hours', t + interval '1 day'
    FROM generate_series(1, 12000) n, LATERAL (SELECT timestamp '2019-01-01' + n * interval '5 hours' AS t) moment;
INSERT INTO visit SELECT n, nullif(n % 500, 0) FROM generate_series(1, 2000) n;
INSERT INTO claim SELECT nullif(n * 7 % 2000, 7), n % 9 FROM generate_series(1, 300) n;
INSERT INTO ticket SELECT n, n % 2000, n % 1000, n % 500, CASE WHEN n % 7 = 0 THEN 'open' ELSE 'shut' END, 'B' || n, ARRAY[n],
    timestamp '2019-01-01' + n * interval '5 hours' FROM generate_series(1, 4000) n;
