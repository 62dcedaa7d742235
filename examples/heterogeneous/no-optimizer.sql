SELECT dur FROM asg JOIN proj ON asg.pno = proj.pno WHERE pname = 'CAD/CAM';
