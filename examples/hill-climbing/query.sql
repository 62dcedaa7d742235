SELECT sal
FROM pay, emp, asg, proj
WHERE pay.title = emp.title AND emp.eno = asg.eno AND asg.pno = proj.pno AND pname = 'CAD/CAM';
