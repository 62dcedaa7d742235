SELECT count(*) FROM emp a JOIN emp b ON a.sal < b.sal;
