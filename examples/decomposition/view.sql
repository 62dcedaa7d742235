SELECT pname FROM big_proj WHERE budget > 300000;
SELECT pname FROM proj WHERE budget > -1 AND pname = 'CAD/CAM';
SELECT pname FROM big_proj WHERE budget < 100000;
