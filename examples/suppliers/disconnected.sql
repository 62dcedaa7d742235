SELECT supplier.sno
FROM supplier, shipment, part
WHERE shipment.pno = part.pno AND city = 'Cleveland' AND color = 'Red';
