-- A line of postgresql.sql for each table and view of the system.
SELECT format('CREATE TABLE %s.%s (%s);', n.nspname, c.relname, concat_ws(', ', columns.list, keys.list)) COLLATE "C" AS line
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
CROSS JOIN LATERAL (
    SELECT string_agg(concat_ws(' ',
        quote_ident(a.attname),
        CASE t.typtype WHEN 'd' THEN format_type(t.typbasetype, t.typtypmod) ELSE format_type(a.atttypid, a.atttypmod) END,
        (SELECT 'COLLATE ' || quote_ident(collname) FROM pg_collation WHERE oid = a.attcollation AND collname <> 'default'),
        CASE WHEN a.attnotnull THEN 'NOT NULL' END), ', ' ORDER BY a.attnum) AS list
    FROM pg_attribute a
    JOIN pg_type t ON t.oid = a.atttypid
    WHERE a.attrelid = c.oid AND a.attnum > 0
) columns
CROSS JOIN LATERAL (
    SELECT string_agg(pg_get_constraintdef(oid), ', ' ORDER BY contype, conname) AS list
    FROM pg_constraint
    WHERE conrelid = c.oid AND contype IN ('p', 'u')
) keys
WHERE n.nspname IN ('pg_catalog', 'information_schema') AND c.relkind IN ('r', 'v')
ORDER BY line
