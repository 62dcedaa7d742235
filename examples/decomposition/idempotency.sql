SELECT eno FROM asg WHERE dur = 12 AND dur = 12;
SELECT eno FROM asg WHERE dur = 12 OR dur = 12;
SELECT eno FROM asg WHERE (dur = 12 AND true) OR false;
SELECT eno FROM asg WHERE dur = 12 AND (dur = 12 OR resp = 'Manager');
SELECT eno FROM asg WHERE dur = 12 OR (dur = 12 AND resp = 'Manager');
SELECT eno FROM asg WHERE dur = 12 OR true;
SELECT eno FROM asg WHERE dur = 12 AND false;
