SELECT * FROM emp WHERE city = 'Paris' AND age = 30;
