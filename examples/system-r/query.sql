SELECT ename
FROM emp, asg, proj
WHERE emp.eno = asg.eno AND asg.pno = proj.pno AND pname = 'CAD/CAM';
