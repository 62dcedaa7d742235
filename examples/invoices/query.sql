SELECT invoice.id, item.product
FROM invoice JOIN item ON item.invoice_id = invoice.id
WHERE invoice.amount - invoice.paid <> 0
ORDER BY 1, 2;
