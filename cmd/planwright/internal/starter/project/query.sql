-- What each customer in the east has spent. The plan reads nothing in the west.
SELECT c.name, sum(p.quantity * pr.price) AS spent
FROM customer c
JOIN purchase p ON p.customer_id = c.id
JOIN product pr ON pr.id = p.product_id
WHERE c.region = 'east'
GROUP BY c.name
ORDER BY spent DESC;
