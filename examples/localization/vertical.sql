SELECT ename FROM emp;
