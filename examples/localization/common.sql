WITH long AS (SELECT eno, pno FROM asg WHERE eno <= 'E3' AND dur > 24)
SELECT a.eno, b.eno FROM long a JOIN long b ON a.pno <> b.pno;
