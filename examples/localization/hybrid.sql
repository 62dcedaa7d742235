SELECT ename FROM emp WHERE eno = 'E5';
