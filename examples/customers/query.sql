SELECT custname, sic, orderdate
FROM customer JOIN orders ON customer.custno = orders.custno
WHERE zipcode >= 90000 AND amount > 4900;
