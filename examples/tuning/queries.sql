SELECT sum(total)   -- takings
FROM invoice
WHERE issued::date = '2025-03-01';

DELETE FROM customer c
WHERE (SELECT count(*) FROM invoice i WHERE i.customer_id = c.id) = 0;
