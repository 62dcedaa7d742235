SELECT ename, pno FROM emp JOIN asg ON emp.eno = asg.eno OR title = resp;
