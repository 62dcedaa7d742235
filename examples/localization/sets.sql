SELECT eno FROM managers INTERSECT SELECT eno FROM members;
SELECT eno FROM managers EXCEPT SELECT eno FROM members;
SELECT eno FROM staff UNION SELECT eno FROM members;
(SELECT eno FROM staff EXCEPT SELECT eno FROM members) UNION ALL (SELECT eno FROM members EXCEPT SELECT eno FROM staff);
