SELECT * FROM asg JOIN emp ON emp.eno = asg.eno WHERE dur = 48 AND pno < 100;
