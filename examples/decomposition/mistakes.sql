SELECT ename FROM empp;
SELECT enam FROM emp;
SELECT eno FROM emp, asg;
SELECT ename FROM emp WHERE ename > 200;
