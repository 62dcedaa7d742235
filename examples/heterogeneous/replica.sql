SELECT grade, count(*) FROM title GROUP BY grade;
