SELECT ref FROM invoice WHERE NOT is_paid AND customer_id = $1;

SELECT c.name, c.phone FROM client c WHERE c.id = $1;

DELETE FROM invoice WHERE is_paid AND ref LIKE 'TEST-%';

UPDATE client SET phone = $2 WHERE id = $1;
