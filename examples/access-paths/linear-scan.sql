SELECT * FROM emp WHERE title = 'Analyst';
