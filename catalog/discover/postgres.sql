-- One DDL statement a row, in an order in which they can be applied.
WITH relation AS (
    SELECT c.oid, c.oid::regclass::text AS name, c.relkind, c.relispartition, c.relpartbound
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'f', 'm', 'v') AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_'
      AND NOT EXISTS (SELECT FROM pg_depend d WHERE d.classid = 'pg_class'::regclass AND d.objid = c.oid AND d.deptype = 'e')
), statement(stage, place, text) AS (
    SELECT 1, t.oid, format('CREATE DOMAIN %s AS %s', t.oid::regtype, format_type(t.typbasetype, t.typtypmod))
    FROM pg_type t JOIN pg_namespace n ON n.oid = t.typnamespace
    WHERE t.typtype = 'd' AND n.nspname <> 'information_schema'
    UNION ALL
    SELECT 2, r.oid, format('CREATE TABLE %s (%s)', r.name, (
        SELECT string_agg(format('%I %s', a.attname, format_type(a.atttypid, a.atttypmod))
            || coalesce(' COLLATE ' || quote_ident(nullif(l.collname, 'default')), '')
            || CASE WHEN a.attnotnull THEN ' NOT NULL' ELSE '' END, ', ' ORDER BY a.attnum)
        FROM pg_attribute a LEFT JOIN pg_collation l ON l.oid = a.attcollation
        WHERE a.attrelid = r.oid AND a.attnum > 0 AND NOT a.attisdropped
    )) || CASE r.relkind WHEN 'p' THEN ' PARTITION BY ' || pg_get_partkeydef(r.oid) ELSE '' END
    FROM relation r WHERE r.relkind <> 'v'
    UNION ALL
    SELECT 3, r.oid, CASE
        WHEN r.relispartition THEN format('ALTER TABLE %s ATTACH PARTITION %s %s', p.name, r.name, pg_get_expr(r.relpartbound, r.oid))
        ELSE format('ALTER TABLE %s INHERIT %s', r.name, p.name) END
    FROM pg_inherits i JOIN relation r ON r.oid = i.inhrelid JOIN relation p ON p.oid = i.inhparent
    UNION ALL
    SELECT CASE k.contype WHEN 'f' THEN 7 ELSE 4 END, k.oid,
        format('ALTER TABLE ONLY %s ADD CONSTRAINT %I %s', r.name, k.conname, pg_get_constraintdef(k.oid))
    FROM pg_constraint k JOIN relation r ON r.oid = k.conrelid
    WHERE k.contype IN ('p', 'u', 'c') OR k.contype = 'f' AND k.conparentid = 0 AND k.confrelid IN (SELECT oid FROM relation)
    UNION ALL
    SELECT 5, i.indexrelid, pg_get_indexdef(i.indexrelid)
    FROM pg_index i JOIN relation r ON r.oid = i.indrelid
    WHERE i.indisvalid AND NOT EXISTS (SELECT FROM pg_constraint k WHERE k.conindid = i.indexrelid AND k.contype IN ('p', 'u'))
    UNION ALL
    SELECT 6, i.indexrelid, format('ALTER TABLE %s CLUSTER ON %I', r.name, c.relname)
    FROM pg_index i JOIN relation r ON r.oid = i.indrelid JOIN pg_class c ON c.oid = i.indexrelid
    WHERE i.indisclustered
    UNION ALL
    SELECT 8, r.oid, format('CREATE VIEW %s AS %s', r.name, pg_get_viewdef(r.oid))
    FROM relation r WHERE r.relkind = 'v'
)
SELECT text FROM statement ORDER BY stage, place
