SELECT ename, resp FROM emp, asg, proj WHERE emp.eno = asg.eno AND pname = 'CAD/CAM';
