SELECT * FROM emp WHERE eno = 'E5';
