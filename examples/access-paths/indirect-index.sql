SELECT * FROM emp WHERE ename = 'J. Doe';
