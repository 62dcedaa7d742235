SELECT count(*) FROM asg JOIN city ON dur < id WHERE pno = 7;
