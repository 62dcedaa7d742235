SELECT * FROM r JOIN s ON r.a = s.a;
