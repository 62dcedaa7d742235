SELECT p.name, sum(t.hours) AS hours
FROM project p JOIN task t ON t.project_id = p.id
GROUP BY p.name
ORDER BY p.name;
