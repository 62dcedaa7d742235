SELECT * FROM proj JOIN asg ON asg.pno = proj.pno WHERE pname = 'CAD/CAM';
