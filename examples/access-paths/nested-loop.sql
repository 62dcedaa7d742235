SELECT * FROM proj JOIN pay ON sal > budget WHERE pno = 7;
