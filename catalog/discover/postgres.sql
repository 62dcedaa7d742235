-- One DDL statement a row, in an order in which they can be applied.
WITH own_schema AS (
    SELECT oid FROM pg_namespace WHERE nspname <> 'information_schema' AND nspname !~ '^pg_'
), member AS (
    SELECT d.classid, d.objid, e.extname FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid WHERE d.deptype = 'e'
), relation AS (
    SELECT c.oid, c.oid::regclass::text AS name, c.relkind, c.relispartition, c.relpartbound, c.relrowsecurity
    FROM pg_class c
    WHERE c.relkind IN ('r', 'p', 'f', 'm', 'v') AND c.relnamespace IN (TABLE own_schema)
      AND ('pg_class'::regclass, c.oid) NOT IN (SELECT classid, objid FROM member)
), guarded_view AS (
    -- Those that may show a role what it cannot read of their tables, and those over such a view.
    WITH RECURSIVE guarded(oid) AS (
        SELECT c.oid FROM pg_class c
        WHERE c.relrowsecurity OR c.relkind = 'v' AND c.relnamespace IN (TABLE own_schema) AND (
            EXISTS (SELECT FROM pg_options_to_table(c.reloptions) WHERE option_name = 'security_barrier' AND option_value !~* '^(f|n|of|0)')
            OR EXISTS (SELECT FROM aclexplode(c.relacl) WHERE grantee <> c.relowner)
            OR EXISTS (SELECT FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attacl IS NOT NULL))
        UNION
        SELECT w.ev_class FROM guarded g JOIN pg_depend d ON d.refobjid = g.oid AND d.classid = 'pg_rewrite'::regclass JOIN pg_rewrite w ON w.oid = d.objid
    )
    SELECT r.oid FROM relation r WHERE r.relkind = 'v' AND r.oid IN (TABLE guarded)
), attributes AS (
    SELECT a.attrelid, string_agg(format('%I %s', a.attname, format_type(a.atttypid, a.atttypmod))
        || CASE WHEN a.attcollation <> t.typcollation THEN ' COLLATE ' || a.attcollation::regcollation::text ELSE '' END
        || CASE WHEN a.attnotnull AND NOT EXISTS (
            SELECT FROM pg_constraint k WHERE k.conrelid = a.attrelid AND k.contype = 'n' AND k.conkey = ARRAY[a.attnum] AND NOT k.convalidated
        ) THEN ' NOT NULL' ELSE '' END, ', ' ORDER BY a.attnum) AS list
    FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid JOIN pg_class c ON c.oid = a.attrelid
    WHERE a.attnum > 0 AND NOT a.attisdropped AND c.relnamespace IN (TABLE own_schema)
    GROUP BY a.attrelid
), statement(stage, place, text) AS (
    SELECT 0, e.oid, format('CREATE EXTENSION IF NOT EXISTS %I WITH SCHEMA %s', e.extname, e.extnamespace::regnamespace)
    FROM pg_extension e WHERE e.extname <> 'plpgsql'
    UNION ALL
    SELECT 0, l.oid, format('CREATE COLLATION %s (provider = %s, locale = %L, deterministic = %s)', l.oid::regcollation,
        CASE l.collprovider WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'libc' END,
        coalesce(to_json(l)->>'colllocale', to_json(l)->>'colliculocale', l.collcollate), l.collisdeterministic::text)
    FROM pg_collation l WHERE l.collnamespace IN (TABLE own_schema)
    UNION ALL
    SELECT 1, t.oid, CASE t.typtype
        WHEN 'd' THEN format('CREATE DOMAIN %s AS %s', t.oid::regtype, format_type(t.typbasetype, t.typtypmod))
            || CASE WHEN t.typcollation <> 0 THEN ' COLLATE ' || t.typcollation::regcollation::text ELSE '' END
        WHEN 'e' THEN format('CREATE TYPE %s AS ENUM (%s)', t.oid::regtype,
            (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid))
        WHEN 'r' THEN format('CREATE TYPE %s AS RANGE (subtype = %s)', t.oid::regtype, (SELECT rngsubtype::regtype FROM pg_range WHERE rngtypid = t.oid))
        ELSE format('CREATE TYPE %s AS (%s)', t.oid::regtype, (SELECT list FROM attributes WHERE attrelid = t.typrelid)) END
    FROM pg_type t LEFT JOIN pg_class c ON c.oid = t.typrelid
    WHERE (t.typtype IN ('d', 'e', 'r') OR c.relkind = 'c') AND t.typnamespace IN (TABLE own_schema)
      AND ('pg_type'::regclass, t.oid) NOT IN (SELECT classid, objid FROM member)
    UNION ALL
    -- Of an extension that we do not know, what must not be taken for a scalar function.
    SELECT 2, p.oid, CASE p.prokind
        WHEN 'a' THEN format('CREATE AGGREGATE %s.%I(%s) (stype = %s)', p.pronamespace::regnamespace, p.proname,
            coalesce(nullif(pg_get_function_identity_arguments(p.oid), ''), '*'), p.prorettype::regtype)
        ELSE format('CREATE FUNCTION %s.%I(%s) RETURNS %s %s', p.pronamespace::regnamespace, p.proname,
            pg_get_function_arguments(p.oid), pg_get_function_result(p.oid), concat_ws(' ',
            CASE p.provolatile WHEN 'i' THEN 'IMMUTABLE' WHEN 's' THEN 'STABLE' END,
            CASE WHEN p.proisstrict THEN 'STRICT' END, CASE p.prokind WHEN 'w' THEN 'WINDOW' END)) END
    FROM pg_proc p LEFT JOIN member m ON m.classid = 'pg_proc'::regclass AND m.objid = p.oid
    WHERE p.pronamespace IN (TABLE own_schema) AND p.prokind <> 'p' AND p.prorettype::regtype::text !~ '^(event_)?trigger$'
      AND (m.extname IS NULL OR (p.proretset OR p.prokind <> 'f') AND m.extname NOT IN ('citext', 'hstore', 'pg_trgm', 'uuid-ossp', 'pgcrypto'))
    UNION ALL
    SELECT 3, o.oid, format('CREATE OPERATOR %s.%s (function = %s.%I, %s)', o.oprnamespace::regnamespace, o.oprname, p.pronamespace::regnamespace, p.proname,
        concat_ws(', ', 'leftarg = ' || nullif(o.oprleft, 0)::regtype, 'rightarg = ' || o.oprright::regtype))
    FROM pg_operator o JOIN pg_proc p ON p.oid = o.oprcode
    WHERE o.oprnamespace IN (TABLE own_schema) AND ('pg_operator'::regclass, o.oid) NOT IN (SELECT classid, objid FROM member)
    UNION ALL
    -- Object numbers from 16384 are the users'.
    SELECT 3, c.oid, format('CREATE CAST (%s AS %s) WITH INOUT %s', c.castsource::regtype, c.casttarget::regtype,
        CASE c.castcontext WHEN 'i' THEN 'AS IMPLICIT' WHEN 'a' THEN 'AS ASSIGNMENT' END)
    FROM pg_cast c WHERE c.oid >= 16384 AND NOT EXISTS (SELECT FROM pg_depend d WHERE d.objid = c.oid AND d.deptype IN ('e', 'i'))
    UNION ALL
    SELECT 4, r.oid, format(CASE r.relkind WHEN 'f' THEN 'CREATE FOREIGN TABLE %s (%s) SERVER remote' ELSE 'CREATE TABLE %s (%s)' END, r.name, a.list)
        || CASE r.relkind WHEN 'p' THEN ' PARTITION BY ' || pg_get_partkeydef(r.oid) ELSE '' END
    FROM relation r LEFT JOIN attributes a ON a.attrelid = r.oid WHERE r.relkind <> 'v' OR r.oid IN (TABLE guarded_view)
    UNION ALL
    SELECT 5, r.oid, CASE
        WHEN r.relispartition THEN format('ALTER TABLE %s ATTACH PARTITION %s %s', p.name, r.name, pg_get_expr(r.relpartbound, r.oid))
        ELSE format('ALTER TABLE %s INHERIT %s', r.name, p.name) END
    FROM pg_inherits i JOIN relation r ON r.oid = i.inhrelid JOIN relation p ON p.oid = i.inhparent
    UNION ALL
    SELECT 5, r.oid, format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY', r.name) FROM relation r WHERE r.relrowsecurity
    UNION ALL
    SELECT 5, r.oid, format('ALTER TABLE %s DISABLE TRIGGER ALL', r.name) FROM relation r
    WHERE EXISTS (SELECT FROM pg_trigger g WHERE g.tgrelid = r.oid AND g.tgisinternal AND g.tgenabled NOT IN ('O', 'A'))
    UNION ALL
    SELECT CASE k.contype WHEN 'f' THEN 9 ELSE 6 END, k.oid,
        format('ALTER TABLE ONLY %s ADD CONSTRAINT %I %s', r.name, k.conname, pg_get_constraintdef(k.oid))
    FROM pg_constraint k JOIN relation r ON r.oid = k.conrelid
    WHERE k.contype IN ('p', 'u', 'c') OR k.contype = 'f' AND k.conparentid = 0 AND k.confrelid IN (SELECT oid FROM relation)
    UNION ALL
    SELECT 7, i.indexrelid, pg_get_indexdef(i.indexrelid)
    FROM pg_index i JOIN relation r ON r.oid = i.indrelid
    WHERE i.indisvalid AND NOT EXISTS (SELECT FROM pg_constraint k WHERE k.conindid = i.indexrelid AND k.contype IN ('p', 'u'))
    UNION ALL
    SELECT 8, i.indexrelid, format('ALTER TABLE %s CLUSTER ON %I', r.name, c.relname)
    FROM pg_index i JOIN relation r ON r.oid = i.indrelid JOIN pg_class c ON c.oid = i.indexrelid
    WHERE i.indisclustered
    UNION ALL
    SELECT 10, r.oid, format('CREATE VIEW %s AS %s', r.name, pg_get_viewdef(r.oid))
    FROM relation r WHERE r.relkind = 'v' AND r.oid NOT IN (TABLE guarded_view)
)
SELECT text FROM statement ORDER BY stage, place
