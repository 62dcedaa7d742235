SELECT max(b.sal - a.sal) FROM emp a JOIN emp b ON a.sal < b.sal;
