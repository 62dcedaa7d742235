SELECT day FROM emp JOIN badge ON emp.eno = badge.eno WHERE ename = 'J. Doe';
