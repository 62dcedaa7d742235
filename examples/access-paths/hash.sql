SELECT * FROM asg JOIN proj ON asg.pno = proj.pno;
