CREATE TABLE dept (id integer PRIMARY KEY, name text NOT NULL, region text, budget integer);
CREATE TABLE emp (id integer PRIMARY KEY, name text NOT NULL, dept_id integer, boss_id integer, salary integer, title text, hired date);
CREATE TABLE proj (id integer PRIMARY KEY, name text NOT NULL, dept_id integer NOT NULL REFERENCES dept(id), cost integer);
CREATE TABLE work (emp_id integer NOT NULL REFERENCES emp(id), proj_id integer, hours integer, role text);  -- no key: holds duplicate rows

CREATE TABLE shop (zone char(4), no integer, name varchar(10) UNIQUE, open boolean, rate numeric(6,2), since timestamp, PRIMARY KEY (zone, no));
CREATE TABLE sale (id bigint PRIMARY KEY, zone char(4), no integer, day date, amount numeric, qty smallint, tag varchar(6), f double precision, parent bigint REFERENCES sale(id), FOREIGN KEY (zone, no) REFERENCES shop(zone, no));
CREATE TABLE item (zone char(4) NOT NULL, no integer NOT NULL, sku text NOT NULL, price numeric(6,2), shop_name varchar(10) REFERENCES shop(name), PRIMARY KEY (zone, no, sku), FOREIGN KEY (zone, no) REFERENCES shop(zone, no));
CREATE TABLE nothing (id integer PRIMARY KEY, v integer);
CREATE INDEX ON work (emp_id); CREATE INDEX ON work (hours); CREATE INDEX ON emp (dept_id); CREATE INDEX ON sale (day);
CREATE VIEW staff AS SELECT e.id, e.name, e.salary, d.name AS dept, d.budget, 1 AS one FROM emp e LEFT JOIN dept d ON d.id = e.dept_id;
CREATE MATERIALIZED VIEW frozen AS SELECT id, name FROM dept;
CREATE VIEW chain AS WITH RECURSIVE c AS (SELECT id, 0 AS depth FROM emp WHERE id = 1 UNION ALL SELECT e.id, depth + 1 FROM c JOIN emp e ON e.boss_id = c.id) SELECT * FROM c;
CREATE VIEW loads AS SELECT emp_id, count(*) AS n, sum(hours) AS h FROM work GROUP BY emp_id;
