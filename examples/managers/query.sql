SELECT ename FROM emp, asg WHERE emp.eno = asg.eno AND resp = 'Manager';
