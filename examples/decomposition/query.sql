SELECT ename
FROM proj, asg, emp
WHERE asg.eno = emp.eno AND asg.pno = proj.pno
  AND ename <> 'J. Doe' AND pname = 'CAD/CAM' AND (dur = 12 OR dur = 24);
