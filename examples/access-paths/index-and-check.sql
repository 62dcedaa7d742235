SELECT * FROM emp WHERE ename = 'J. Doe' AND title = 'Analyst';
