-- The rows of postgresql.tsv.
WITH member AS (
    SELECT d.classid, d.objid, e.extname FROM pg_depend d JOIN pg_extension e ON e.oid = d.refobjid WHERE d.deptype = 'e'
), type AS (
    SELECT t.*, coalesce(e.typname || '[]', t.typname) AS name, e.oid IS NOT NULL AS is_array
    FROM pg_type t LEFT JOIN pg_type e ON e.typarray = t.oid
    WHERE t.typnamespace <> 'information_schema'::regnamespace AND t.typrelid = 0 AND coalesce(e.typrelid, 0) = 0
      AND t.typname !~ '^_?(internal|cstring|trigger|event_trigger|.*_handler|pg_ddl_command|pg_brin_.*)$'
), routine AS (
    SELECT p.*, r.name AS result,
        concat_ws(' ', CASE p.provolatile WHEN 'i' THEN 'immutable' WHEN 's' THEN 'stable' ELSE 'volatile' END,
            CASE WHEN p.proisstrict THEN 'strict' END, CASE WHEN p.proretset THEN 'set' END) AS properties
    FROM pg_proc p JOIN type r ON r.oid = p.prorettype
    WHERE p.pronamespace <> 'information_schema'::regnamespace AND p.prokind <> 'p'
      AND p.proargtypes::oid[] <@ (SELECT array_agg(oid) FROM type)
), row(kind, name, third, fourth, properties, classid, objid) AS (
    SELECT 'type', t.name, t.typcategory::text,
        coalesce((SELECT s.name FROM pg_range r JOIN type s ON s.oid = r.rngsubtype WHERE r.rngtypid = t.oid),
            (SELECT s.name FROM pg_range r JOIN type s ON s.oid = r.rngtypid WHERE r.rngmultitypid = t.oid), ''),
        concat_ws(' ', CASE t.typtype WHEN 'r' THEN 'range' WHEN 'm' THEN 'multirange' END,
            CASE WHEN t.typispreferred THEN 'preferred' END, CASE WHEN t.typcollation <> 0 THEN 'collatable' END),
        'pg_type'::regclass, t.oid
    FROM type t WHERE NOT t.is_array
    UNION ALL
    SELECT 'cast', s.name, t.name, CASE c.castcontext WHEN 'i' THEN 'implicit' WHEN 'a' THEN 'assignment' ELSE 'explicit' END, '',
        'pg_cast'::regclass, c.oid
    FROM pg_cast c JOIN type s ON s.oid = c.castsource JOIN type t ON t.oid = c.casttarget WHERE s.oid <> t.oid
    UNION ALL
    SELECT 'function', p.proname, concat_ws(';', p.result, (
            SELECT string_agg(t.name || coalesce(' ' || nullif(a.name, ''), ''), ';' ORDER BY a.place)
            FROM unnest(p.proallargtypes, p.proargmodes, p.proargnames) WITH ORDINALITY a(type, mode, name, place)
            JOIN type t ON t.oid = a.type WHERE a.mode IN ('o', 'b', 't'))), coalesce((
            SELECT string_agg(t.name || coalesce(' ' || nullif(a.name, ''), '')
                || coalesce('=' || pg_get_function_arg_default(p.oid, a.place::integer), ''), ';' ORDER BY a.place)
            FROM unnest(coalesce(p.proallargtypes, p.proargtypes::oid[]), p.proargmodes, p.proargnames)
                WITH ORDINALITY a(type, mode, name, place)
            JOIN type t ON t.oid = a.type WHERE coalesce(a.mode, 'i') IN ('i', 'b', 'v')), ''),
        concat_ws(' ', p.properties, CASE WHEN p.provariadic <> 0 THEN 'variadic' END,
            CASE WHEN p.prokind = 'w' THEN 'window' WHEN g.aggkind = 'n' THEN 'aggregate' WHEN g.aggkind IN ('o', 'h') THEN 'within_group' END),
        'pg_proc'::regclass, p.oid
    FROM routine p LEFT JOIN pg_aggregate g ON g.aggfnoid = p.oid
    WHERE coalesce(obj_description(p.oid, 'pg_proc'), '') !~ '^(I/O|aggregate (transition|final|combine|inverse))'
      AND p.proname !~ '^binary_upgrade_'
    UNION ALL
    SELECT 'operator', o.oprname, p.result, concat_ws(';', l.name, r.name),
        concat_ws(' ', p.properties, CASE WHEN EXISTS (
            SELECT FROM pg_amop a JOIN pg_am m ON m.oid = a.amopmethod WHERE m.amname = 'btree' AND a.amopopr IN (o.oid, o.oprnegate)
        ) THEN 'btree' END),
        'pg_operator'::regclass, o.oid
    FROM pg_operator o JOIN routine p ON p.oid = o.oprcode LEFT JOIN type l ON l.oid = o.oprleft JOIN type r ON r.oid = o.oprright
)
SELECT concat_ws(E'\t', kind, name, third, fourth, properties, coalesce(extname::text, '')) COLLATE "C"
FROM row LEFT JOIN member USING (classid, objid) ORDER BY 1
