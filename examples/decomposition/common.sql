WITH analyst AS (SELECT eno, ename FROM emp WHERE title = 'Analyst')
SELECT a.ename, b.ename
FROM analyst a, asg x, asg y, analyst b
WHERE a.eno = x.eno AND x.pno = y.pno AND y.eno = b.eno;
