# The fields are those of `estate` in servers_test.go. Order counts in a query that ends in ORDER BY.

- name: English text, beside a file and an embedded result
  database: {all: "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'"}
  at: embedded
  sites:
    embedded: ""
    a: |
      CREATE TABLE author (id integer PRIMARY KEY, name text NOT NULL CHECK (name >= 'a'), code varchar(9) COLLATE "C", tags text[]);
      INSERT INTO author VALUES (1, 'Østby', 'b', '{a,B}'), (2, 'adams', 'B', '{B}'), (3, 'Éluard', 'a', '{b}'), (4, 'Brontë', 'Z', NULL)
    file: |
      CREATE TABLE book (id integer PRIMARY KEY, author integer, title text);
      INSERT INTO book VALUES (1, 1, 'zebra'), (2, 3, 'Été'), (3, 3, 'apple'), (4, 2, 'Mango'), (5, 4, 'élan')
  both:
    - SELECT name FROM author ORDER BY name
    - SELECT code FROM author ORDER BY code
    - SELECT name FROM author ORDER BY name COLLATE "C"
    - SELECT title FROM book ORDER BY title
    - SELECT title FROM book ORDER BY title LIMIT 2
    - SELECT id FROM book WHERE title BETWEEN 'a' AND 'Z' AND id > 1
    - SELECT id FROM author WHERE name < 'a' OR name < 'C'
    - SELECT name, max(title), upper(min(title)) FROM author JOIN book ON book.author = author.id GROUP BY name
    - SELECT id FROM book WHERE title ILIKE 'É%' OR title ~ '^[[:upper:]]'
    - SELECT id, rank() OVER (ORDER BY title), greatest(title, 'N') FROM book
    - SELECT string_agg(DISTINCT title, ',') FROM book
    - SELECT 'a' < 'B', upper('é'), least('a', 'B')
    - SELECT id FROM author ORDER BY tags, id
    - SELECT author.id, book.id FROM author JOIN book ON code < title

- name: a catalog that does not say what its servers are
  database: {all: "LOCALE_PROVIDER icu ICU_LOCALE 'tr'"}
  sites:
    a: CREATE TABLE low (w text); INSERT INTO low VALUES ('a'), ('B'), ('I')
    b: CREATE TABLE high (w text); INSERT INTO high VALUES ('m'), ('Z')
  catalog: |
    sites: {hq: {}, a: {}, b: {}}
    result: hq
    tables:
      low: {at: a, columns: {w: text}}
  run:
    - SELECT lower(w), lower('I') FROM low ORDER BY w
    - SELECT count(*) FROM low WHERE w > 'a' AND w < 'C'
    - SELECT upper('i')

- name: servers that disagree
  database: {b: "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'"}
  set: {b: "TimeZone = 'Asia/Tokyo'"}
  sites:
    a: CREATE TABLE l (id integer, w text, at timestamptz); INSERT INTO l VALUES (1, 'a', '2024-01-01 20:00+00'), (2, 'B', '2024-01-02 01:00+00')
    b: CREATE TABLE r (id integer, v text); INSERT INTO r VALUES (1, 'a'), (2, 'B')
  run:
    - SELECT w, v FROM l JOIN r ON w = v ORDER BY l.id
    - SELECT w, at::date FROM l ORDER BY w
  refused:
    SELECT w FROM l JOIN r USING (id) ORDER BY w: "collation, which is C at site a and icu:en-US at site b"
    SELECT at::date FROM l JOIN r USING (id): "time zone, which is UTC at site a and Asia/Tokyo at site b"

- name: a result's site that sorts otherwise, found out when a step has begun
  database: {all: "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'", hq: "LOCALE 'C'"}
  at: hq
  sites:
    hq: CREATE TABLE note (id integer)
    a: CREATE TABLE l (w text); INSERT INTO l VALUES ('a'), ('Z')
    b: CREATE TABLE r (w text); INSERT INTO r VALUES ('B'), ('c')
  run:
    - SELECT w FROM l UNION ALL SELECT w FROM r ORDER BY w

- name: a catalog that settles it
  database: {b: "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'"}
  set: {b: "TimeZone = 'Asia/Tokyo'"}
  more: "collation: C\nctype: C\ntime_zone: UTC\n"
  at: b
  sites:
    a: CREATE TABLE l (id integer, at timestamptz); INSERT INTO l VALUES (1, '2024-01-01 20:00+00'), (2, '2024-01-02 01:00+00')
    b: CREATE TABLE r (id integer, v text); INSERT INTO r VALUES (1, 'é'), (2, 'Z')
  run:
    - SELECT upper(v), at::date, at FROM l JOIN r USING (id) WHERE v > 'A' ORDER BY v

- name: days in Kathmandu
  set: {all: "TimeZone = 'Asia/Kathmandu'"}
  at: embedded
  sites:
    embedded: ""
    a: |
      CREATE TABLE visit (id integer PRIMARY KEY, at timestamptz);
      INSERT INTO visit VALUES (1, '2024-05-01 18:20+00'), (2, '2024-05-01 18:10:00.5+00'), (3, '1900-01-01 00:00+00'), (4, 'infinity')
    file: CREATE TABLE holiday (day date); INSERT INTO holiday VALUES ('2024-05-02')
  both:
    - SELECT id, at FROM visit ORDER BY at
    - SELECT id FROM visit JOIN holiday ON at >= day
    - SELECT id FROM visit JOIN holiday ON at::date = day
    - SELECT date_trunc('day', at), count(*) FROM visit GROUP BY 1
    - SELECT day::timestamptz, date_trunc('month', day) FROM holiday
    - SELECT id FROM visit WHERE at < '2024-05-02' AND at > '2024-05-01 23:50'
    - SELECT now()::date = current_date, localtimestamp = now()::timestamp FROM holiday

- name: columns that ignore case
  database: {all: "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'"}
  everywhere: CREATE EXTENSION citext; CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level2', deterministic = false)
  at: b
  sites:
    a: |
      CREATE TABLE member (id integer PRIMARY KEY, nick text COLLATE loose, mail citext);
      INSERT INTO member VALUES (1, 'Ann', 'É@x'), (2, 'ANN', 'é@x'), (3, 'bob', 'b@x')
    b: |
      CREATE TABLE post (nick text PRIMARY KEY, mail citext);
      INSERT INTO post VALUES ('ann', 'é@X'), ('aNN', 'q'); INSERT INTO post SELECT n, n FROM generate_series(1, 3000) n
  both:
    - SELECT id, post.nick FROM member JOIN post ON member.nick = post.nick
    - SELECT id FROM member LEFT JOIN post ON member.nick = post.nick
    - SELECT id, post.nick FROM member JOIN post ON member.nick = post.nick WHERE member.nick = 'Ann'
    - SELECT id FROM member WHERE nick = 'ann' AND nick = 'ANN'
    - SELECT count(*) FROM (SELECT nick FROM member UNION ALL SELECT nick FROM post) x WHERE nick = 'ANN'
    - SELECT id FROM member JOIN post USING (mail)
    - SELECT id FROM member WHERE mail = 'É@x'::text OR mail IN ('B@X', 'z')
    - SELECT id FROM member WHERE mail = ANY (ARRAY['é@x', 'B@x']) AND 1 = 1
    - SELECT id, replace(mail, 'X', 'y'), strpos(mail, 'X'), mail LIKE '%X' FROM member WHERE 1 = 1

- name: what only one site declares
  at: b
  sites:
    a: |
      CREATE EXTENSION hstore; CREATE EXTENSION pg_trgm; CREATE EXTENSION ltree;
      CREATE TYPE grade AS ENUM ('poor', 'fair', 'good'); CREATE DOMAIN percent AS integer CHECK (VALUE <= 100); CREATE TYPE pair AS (x integer, y text);
      CREATE FUNCTION half(integer) RETURNS numeric IMMUTABLE STRICT LANGUAGE sql AS 'SELECT $1 / 2.0';
      CREATE FUNCTION half(text) RETURNS text IMMUTABLE LANGUAGE sql AS 'SELECT coalesce(left($1, length($1) / 2), ''none'')';
      CREATE FUNCTION near(integer, integer) RETURNS boolean IMMUTABLE LANGUAGE sql AS 'SELECT abs($1 - $2) < 2';
      CREATE OPERATOR <~> (leftarg = integer, rightarg = integer, function = near);
      CREATE AGGREGATE product(integer) (sfunc = int4mul, stype = integer, initcond = '1');
      CREATE TABLE exam (id integer PRIMARY KEY, grade grade, score percent, notes hstore, span int4range, at pair, path ltree, name text);
      INSERT INTO exam VALUES (1, 'good', 91, 'k=>v', '[9,11)', '(1,a)', 'a.b', 'abcd'), (2, 'poor', 7, 'j=>w', '[10,12)', '(2,b)', 'a.c', NULL),
        (3, 'fair', 55, '', 'empty', NULL, 'b', 'xy')
    b: CREATE TABLE seat (exam integer, n integer, label text); INSERT INTO seat SELECT n % 4, n, 'abcd' || n FROM generate_series(1, 9) n
  both:
    - SELECT grade, n FROM exam JOIN seat ON seat.exam = id WHERE grade > 'poor' ORDER BY grade DESC, n
    - SELECT n % 2, min(grade), max(grade) FROM exam JOIN seat ON seat.exam = id GROUP BY 1
    - SELECT half(n), half(label), half('abcd') FROM seat WHERE 1 = 1
    - SELECT n FROM seat LEFT JOIN exam ON seat.exam = id WHERE half(name) = 'none'
    - SELECT id, n FROM exam JOIN seat ON id <~> n
    - SELECT product(n) FROM seat WHERE n < 5
    - SELECT id FROM exam WHERE EXISTS (SELECT product(n) FROM seat WHERE false)
    - SELECT notes -> 'k', notes, at, path, n FROM exam JOIN seat ON seat.exam = id WHERE notes ? 'k' OR path <@ 'b'
    - SELECT upper(span) - lower(span), n FROM exam JOIN seat ON seat.exam = id ORDER BY span, n
    - SELECT n FROM seat WHERE label % 'abcd1' AND similarity(label, 'abcd1') > 0.9
    - SELECT (score + 1)::percent FROM exam WHERE 1 = 1
  run:
    - SELECT to_jsonb(x) FROM (SELECT grade, n FROM exam JOIN seat ON seat.exam = id) x
  refused:
    SELECT id FROM exam WHERE grade = 'fine': not a value of the enum
    SELECT (score + 50)::percent FROM exam: violates check constraint

- name: a new plan sends a type to a site that lacks it
  at: a
  dynamic: true
  sites:
    a: |
      CREATE TYPE grade AS ENUM ('poor', 'good');
      CREATE TABLE exam AS SELECT id, (enum_range(NULL::grade))[id % 2 + 1] AS grade FROM generate_series(1, 200) id
    b: CREATE TABLE seat AS SELECT n % 200 AS exam, n, n AS m FROM generate_series(1, 30000) n
  run:
    - SELECT grade, sum(n * m::bigint) FILTER (WHERE n > id) FROM exam JOIN seat ON seat.exam = id WHERE md5(n::text) = md5(m::text) GROUP BY 1

- name: keys that are uuids, instants and labels
  everywhere: CREATE TYPE mood AS ENUM ('sad', 'glad')
  set: {all: "TimeZone = 'Asia/Tokyo'"}
  sites:
    a: |
      CREATE TABLE guest AS SELECT md5(n::text)::uuid AS id, timestamptz '2024-01-01' + n % 3 * interval '1 day' AS seen,
        (enum_range(NULL::mood))[n % 3] AS mood FROM generate_series(1, 30) n
    b: |
      CREATE TABLE stay AS SELECT nullif(md5((n % 20)::text), md5('3'))::uuid AS guest, timestamptz '2024-01-01' + n % 4 * interval '1 day' AS began,
        (enum_range(NULL::mood))[n % 3] AS mood, n FROM generate_series(1, 60) n
  both:
    - SELECT id, guest, n FROM guest JOIN stay ON guest = id WHERE id = 'C4CA4238A0B923820DCC509A6F75849B'
    - SELECT seen, began, n FROM guest JOIN stay ON began = seen AND guest = id WHERE seen = '2024-01-02' AND began::text LIKE '%+09'
    - SELECT count(*) FROM guest JOIN stay ON began = seen WHERE seen = '2024-01-02' AND began = '2024-01-01 15:00+00'
    - SELECT g.mood, s.mood, count(*) FROM guest g JOIN stay s USING (mood) WHERE g.mood > 'sad' GROUP BY 1, 2
    - SELECT id, (SELECT count(*) FROM stay WHERE guest = id OR began < seen OR stay.mood = g.mood) FROM guest g
    - SELECT guest, mood FROM stay EXCEPT SELECT id, mood FROM guest
    - SELECT count(*) FROM stay WHERE began::time = '23:59:59.6'::time(0) - interval '24 hours' OR began::time = '00:00:00.4'::time(0)
    - SELECT count(*) FROM stay WHERE n::bit(2) = '101'::bit(2) AND ARRAY[1.6] = '{1.55}'::numeric(3,1)[]

- name: a clerk's rights, imported by the owner
  role: clerk
  sites: &rights
    a: |
      CREATE TABLE client (id integer PRIMARY KEY, keeper text, pin text); INSERT INTO client VALUES (1, 'clerk', '11'), (2, 'boss', 'x');
      CREATE TABLE bill (id integer PRIMARY KEY, client integer NOT NULL REFERENCES client); INSERT INTO bill VALUES (1, 1), (2, 2);
      ALTER TABLE client ENABLE ROW LEVEL SECURITY; CREATE POLICY kept ON client USING (keeper = current_user);
      CREATE TABLE wage (id integer PRIMARY KEY, amount integer); INSERT INTO wage VALUES (1, 5), (2, 9);
      CREATE VIEW low_wage AS SELECT * FROM wage WHERE amount < 7; CREATE VIEW clients AS SELECT count(*) AS n FROM client;
      CREATE TABLE stock (shelf integer, keeper text) PARTITION BY LIST (shelf);
      CREATE TABLE stock_1 PARTITION OF stock FOR VALUES IN (1); CREATE TABLE stock_2 PARTITION OF stock FOR VALUES IN (2, 3);
      CREATE TABLE stock_rest PARTITION OF stock DEFAULT; INSERT INTO stock VALUES (1, 'clerk'), (1, 'boss'), (2, 'clerk'), (NULL, 'clerk');
      ALTER TABLE stock ENABLE ROW LEVEL SECURITY; CREATE POLICY kept ON stock USING (keeper = current_user);
      GRANT SELECT ON client, bill, low_wage, clients, stock TO clerk
  both: &clerks_queries
    - SELECT bill.id FROM bill JOIN client ON client.id = bill.client
    - SELECT DISTINCT id, amount FROM low_wage WHERE 1 = 1
    - SELECT n FROM clients WHERE 1 = 1
    - SELECT shelf, count(*) FROM stock WHERE 1 = 1 GROUP BY shelf
    - SELECT id FROM client WHERE pin::integer > 0 AND 1 = 1
  refused:
    SELECT * FROM wage: permission denied

- name: the same, from a dump
  role: clerk
  sites: *rights
  catalog: "{schema: dump.sql, sites: {a: {}}}"
  both: *clerks_queries

- name: constraints that nothing enforces
  sites:
    a: |
      CREATE TABLE team (id integer PRIMARY KEY); INSERT INTO team VALUES (1);
      CREATE TABLE player (id integer PRIMARY KEY, team integer NOT NULL REFERENCES team);
      ALTER TABLE player DISABLE TRIGGER ALL; INSERT INTO player VALUES (1, 1), (2, 7);
      CREATE EXTENSION file_fdw; CREATE SERVER programs FOREIGN DATA WRAPPER file_fdw;
      CREATE FOREIGN TABLE feed (n integer NOT NULL CHECK (n > 0)) SERVER programs OPTIONS (program 'printf "1\n-1\n\n"', format 'csv');
      CREATE SCHEMA app;
      CREATE TABLE app.team (id integer PRIMARY KEY); INSERT INTO app.team VALUES (5)
  set: {all: "search_path = app, public"}
  both:
    - SELECT player.id FROM player JOIN public.team ON team.id = player.team
    - SELECT count(*) FROM feed WHERE n + 0 < 0 AND 1 = 1
    - SELECT n FROM feed WHERE n < 0 AND 1 = 1
    - SELECT DISTINCT id FROM team

- name: partitions that came after the import
  sites:
    a: &north |
      CREATE TABLE IF NOT EXISTS sale (zone text, n integer) PARTITION BY LIST (zone); CREATE TABLE north PARTITION OF sale FOR VALUES IN ('n');
      CREATE TABLE log (n integer) PARTITION BY RANGE (n); CREATE TABLE log_0 PARTITION OF log FOR VALUES FROM (0) TO (10);
      INSERT INTO sale VALUES ('n', 1); INSERT INTO log VALUES (1)
    b: &south |
      CREATE TABLE IF NOT EXISTS sale (zone text, n integer) PARTITION BY LIST (zone); CREATE TABLE south PARTITION OF sale FOR VALUES IN ('s');
      INSERT INTO sale VALUES ('s', 2)
  later:
    a: CREATE TABLE log_1 PARTITION OF log FOR VALUES FROM (10) TO (20); INSERT INTO log VALUES (15)
    b: CREATE TABLE west PARTITION OF sale FOR VALUES IN ('w'); INSERT INTO sale VALUES ('w', 3)
  run:
    - SELECT n FROM log WHERE n > 10
  refused:
    SELECT n FROM sale WHERE zone = 'w': site b has partitions of sale that the catalog lacks \(west\). import again

- name: partitions at two sites
  sites: {a: *north, b: *south}
  run:
    - SELECT zone, sum(n) FROM sale GROUP BY zone
    - SELECT n FROM sale WHERE zone = 's'

- name: partitions by another collation than the catalog's
  database: {a: &english "LOCALE_PROVIDER icu ICU_LOCALE 'en-US'", b: *english}
  sites:
    a: |
      CREATE TABLE word (w text) PARTITION BY RANGE (w);
      CREATE TABLE word1 PARTITION OF word FOR VALUES FROM (MINVALUE) TO ('m'); CREATE TABLE word2 PARTITION OF word FOR VALUES FROM ('m') TO (MAXVALUE);
      CREATE TABLE name (w text) PARTITION BY RANGE (w); CREATE TABLE name1 PARTITION OF name FOR VALUES FROM (MINVALUE) TO ('m');
      INSERT INTO word VALUES ('a'), ('B'), ('n'), ('Z')
    b: |
      CREATE TABLE IF NOT EXISTS name (w text) PARTITION BY RANGE (w); CREATE TABLE name2 PARTITION OF name FOR VALUES FROM ('m') TO (MAXVALUE);
      INSERT INTO name VALUES ('Z')
  catalog: |
    schema: dump.sql
    collation: C
    ctype: C
    sites: {a: {}, b: {}}
    tables:
      word: {at: a}
      name: {fragments: {name1: {at: a}, name2: {at: b}}}
  run:
    - SELECT count(*) FROM word WHERE w < 'm'
    - SELECT w FROM word WHERE w >= 'm'
  refused:
    SELECT w FROM name: it partitions name by the collation icu:en-US, and the query has C

- name: a role with no temporary tables
  role: clerk
  at: b
  sites:
    a: CREATE TABLE want (n integer); INSERT INTO want VALUES (2), (5); GRANT SELECT ON want TO clerk
    b: |
      CREATE TABLE have (n integer); INSERT INTO have SELECT generate_series(1, 4000); GRANT SELECT ON have TO clerk;
      DO $$ BEGIN EXECUTE format('REVOKE TEMP ON DATABASE %I FROM PUBLIC', current_database()); END $$
  run:
    - SELECT want.n, count(*) FROM want JOIN have ON have.n > want.n GROUP BY want.n ORDER BY 1

- name: what a file cannot compute
  at: file
  sites:
    a: CREATE TABLE one (n integer); INSERT INTO one VALUES (1)
    file: CREATE TABLE host (id integer PRIMARY KEY, address text); INSERT INTO host VALUES (1, '10.0.0.1'), (2, '11.0.0.1'), (3, '10.9.0.1')
  run:
    - SELECT id FROM host WHERE address::inet << '10/8' AND id > 1
    - SELECT id, to_jsonb(address) FROM host ORDER BY address::inet DESC

- name: and no other site can
  sites:
    file: CREATE TABLE host (address text)
    file2: CREATE TABLE other (n integer)
  refused:
    SELECT to_tsvector(address) FROM host: "no site can run this query: at file and file2, the function to_tsvector.*SQLite"

- name: a MySQL database that others filled
  sites:
    mysql: |
      CREATE TABLE land (Code char(2) PRIMARY KEY, name varchar(20) CHARACTER SET latin1 NOT NULL, UNIQUE (name));
      CREATE TABLE buyer (id int unsigned PRIMARY KEY, land char(2) NOT NULL, name text, tier enum('low', 'high'), active boolean,
        flag bit(1), born date, seen timestamp(3) NULL, score float, code int(4) zerofill, hash varbinary(4), since year,
        FOREIGN KEY (land) REFERENCES land (code), CHECK (name <> 'x'));
      CREATE TABLE sale (id bigint unsigned PRIMARY KEY, buyer int unsigned NOT NULL, `order` tinyint, total decimal(8,2), at datetime,
        FOREIGN KEY (buyer) REFERENCES buyer (id));
      CREATE VIEW big AS SELECT id, total FROM sale WHERE total > 5;
      INSERT INTO land VALUES ('PT', 'Portugal'), ('AX', 'Åland');
      INSERT INTO buyer VALUES (1, 'PT', 'émile', 'low', 1, 1, '1990-01-31', '2024-03-01 10:00:00.5', 0.1, 7, x'00ff', 1999),
        (2, 'pt', 'Émile', 'high', 0, 0, '2000-02-29', NULL, 1234567, 42, x'61', 2024), (3, 'AX', 'emile ', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
      INSERT INTO sale VALUES (1, 1, 7, 10.50, '2024-01-31 23:59:59'), (2, 1, -7, 2, '2024-02-01'), (18446744073709551615, 2, 0, NULL, NULL)
  judged:
    mysql: |
      CREATE TABLE land (code varchar(2), name varchar(20));
      CREATE TABLE buyer (id bigint, land varchar(2), name text, tier text, active boolean, flag boolean, born date, seen timestamptz,
        score real, code bigint, hash bytea, since smallint);
      CREATE TABLE sale (id numeric(20), buyer bigint, "order" smallint, total numeric(8,2), at timestamp);
      CREATE VIEW big AS SELECT id, total FROM sale WHERE total > 5;
      INSERT INTO land VALUES ('PT', 'Portugal'), ('AX', 'Åland');
      INSERT INTO buyer VALUES (1, 'PT', 'émile', 'low', true, true, '1990-01-31', '2024-03-01 10:00:00.5+00', 0.1, 7, '\x00ff', 1999),
        (2, 'pt', 'Émile', 'high', false, false, '2000-02-29', NULL, 1234567, 42, '\x61', 2024), (3, 'AX', 'emile ', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
      INSERT INTO sale VALUES (1, 1, 7, 10.50, '2024-01-31 23:59:59'), (2, 1, -7, 2, '2024-02-01'), (18446744073709551615, 2, 0, NULL, NULL)
  set: {all: "TimeZone = UTC"}
  run:
    - SELECT * FROM buyer
    - SELECT * FROM sale
    - SELECT * FROM big
    - SELECT buyer.id FROM buyer JOIN land ON land.code = buyer.land
    - SELECT id FROM buyer WHERE name = 'emile' OR land = 'PT' OR name LIKE 'É%' AND since < 100
    - SELECT code FROM land WHERE name = 'åland' OR name IN ('Portugal', '😀')
    - SELECT code FROM land WHERE name = 'Åland'
    - SELECT count(DISTINCT name), min(name), max(tier), string_agg(name, '|' ORDER BY name) FROM buyer
    - SELECT id FROM buyer ORDER BY tier, id
    - SELECT land, count(*) FILTER (WHERE active AND flag), bool_or(hash = 'a') FROM buyer GROUP BY land
    - SELECT upper(name), length(name), code::text || name, score::float8, greatest(since, id) FROM buyer
    - SELECT "order" / 2, "order" % 2, buyer - 5, total * 1.5, round(total / 3, 2) FROM sale
    - SELECT id, -id, id * -2, id + -9, id / -1 FROM buyer
    - SELECT -id, id * id, id * -2, id + 1, id + "order", buyer * "order", "order" + buyer, -7 / buyer, "order" % buyer FROM sale
    - SELECT code FROM land WHERE name = '😀' OR code = '😀' OR name NOT IN ('Åland', 'Ж')
    - SELECT id, (SELECT count(*) FROM land WHERE land.code >= buyer.land) FROM buyer
    - SELECT id FROM buyer WHERE EXISTS (SELECT FROM sale HAVING max(sale.buyer) > buyer.id)
    - SELECT born + interval '1 month', born - date '2000-01-01', extract(dow FROM born), date_trunc('month', seen) FROM buyer
    - SELECT b.id, s.id FROM (SELECT * FROM buyer WHERE id > 1) b FULL JOIN sale s ON s.buyer = b.id
    - SELECT id, sum(total) OVER (ORDER BY at), lag(total, 1, 0.00) OVER (ORDER BY at DESC) FROM sale ORDER BY at
    - SELECT id, (SELECT count(*) FROM sale WHERE sale.buyer < buyer.id) FROM buyer
    - SELECT buyer, round(avg(total), 3) FROM sale GROUP BY ROLLUP (buyer)
  refused:
    SELECT 1 / "order" FROM sale: division by zero
    SELECT gcd(id, 2) FROM buyer: gcd.*MySQL

- name: MySQL beside PostgreSQL
  at: mysql
  sites:
    a: |
      CREATE TABLE wanted (word text, price numeric, day date, code char(3));
      INSERT INTO wanted VALUES ('go', 1.5, '2024-02-29', 'a'), ('GO ', 2, NULL, 'b'), ('go', NULL, '0001-01-01', NULL)
    mysql: |
      CREATE TABLE tag (id integer PRIMARY KEY, name varchar(9));
      INSERT INTO tag VALUES (1, 'go'), (2, 'Go'), (3, 'GO'), (4, 'GO '), (5, NULL)
  run:
    - SELECT id, price, day, code FROM tag JOIN wanted ON word = name
    - SELECT id, word FROM tag FULL JOIN wanted ON word = name
    - SELECT name FROM tag EXCEPT ALL SELECT word FROM wanted
    - SELECT id FROM tag WHERE name NOT IN (SELECT word FROM wanted)
    - SELECT gcd(id, 4), initcap(name) FROM tag WHERE name ~ '^G'

- name: an SQLite file that others wrote
  sites:
    file: |
      CREATE TABLE line (id integer PRIMARY KEY, total decimal(10,2), tag text COLLATE NOCASE, at datetime, odd, hash blob, paid boolean);
      INSERT INTO line VALUES (1, 7.00, 'go', '2024-03-01T09:00', 5, x'00ff', 'true'), (2, 7.50, 'Go', '2024-03-01 08:30:00.250', '5', x'', 0),
        (3, 10, 'GO', '2024-03-01 09:00:00', 'five', NULL, NULL)
  judged:
    file: |
      CREATE TABLE line (id bigint, total numeric(10,2), tag text, at timestamp, odd text, hash bytea, paid boolean);
      INSERT INTO line VALUES (1, 7.00, 'go', '2024-03-01T09:00', 5, '\x00ff', 'true'), (2, 7.50, 'Go', '2024-03-01 08:30:00.250', '5', '', 'f'),
        (3, 10, 'GO', '2024-03-01 09:00:00', 'five', NULL, NULL)
  run:
    - SELECT * FROM line ORDER BY total
    - SELECT id, total / 2 FROM line WHERE tag = 'go' OR odd = '5' AND NOT paid
    - SELECT at, count(DISTINCT tag), count(DISTINCT odd) FROM line GROUP BY at ORDER BY at
    - SELECT id FROM line WHERE hash = '\x00FF' OR hash = ''
  refused:
    SELECT id FROM line WHERE at > '0044-03-15 BC': BC

- name: blanks and NULLs on their way
  set: {b: "array_nulls = off"}
  at: b
  sites:
    a: |
      CREATE TABLE code (id integer, c char(5), free bpchar, note text, tags text[]);
      INSERT INTO code VALUES (1, 'a', 'a  ', NULL, ARRAY['x', NULL]), (2, NULL, 'b', 'NULL', NULL), (NULL, 'c', NULL, 'n', '{}')
    b: CREATE TABLE shape (id integer, p text); INSERT INTO shape SELECT i % 3, 'a %' FROM generate_series(1, 3000) i; ANALYZE
    file: CREATE TABLE known (w char(3)); INSERT INTO known VALUES ('a'), ('q')
  run:
    - SELECT DISTINCT z LIKE p, concat(z, p) FROM (SELECT DISTINCT id, coalesce(c, 'q') z FROM code) e JOIN shape USING (id)
    - SELECT DISTINCT concat(free, p), to_json(concat(p, free))::text FROM code JOIN shape USING (id)
    - SELECT id, count(note), count(*) FROM code LEFT JOIN shape USING (id) GROUP BY id
    - SELECT DISTINCT tags[id + 1] IS NULL, p FROM code JOIN shape USING (id)
    - SELECT concat('a  '::bpchar, id), 'a '::bpchar = c FROM code
    - SELECT id FROM code JOIN known ON free = w
    - SELECT concat(free, '|'), free LIKE '%a' FROM code JOIN known ON free = w
