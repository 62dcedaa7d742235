SELECT supplier.sno
FROM supplier, shipment, part
WHERE supplier.sno = shipment.sno AND shipment.pno = part.pno AND city = 'Cleveland' AND color = 'Red';
