SELECT * FROM emp WHERE ename = 'J. Doe' OR city = 'Paris';
