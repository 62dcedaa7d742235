SELECT * FROM emp, asg, proj WHERE emp.eno = asg.eno AND asg.pno = proj.pno;
