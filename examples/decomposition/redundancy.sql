SELECT title FROM emp
WHERE (NOT title = 'Programmer' AND (title = 'Programmer' OR title = 'Elect. Eng.') AND NOT title = 'Elect. Eng.')
  OR ename = 'J. Doe';
