SELECT * FROM emp JOIN pay ON emp.eno = pay.eno;
