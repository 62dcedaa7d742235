SELECT pno, color FROM part
WHERE NOT EXISTS (
  SELECT 1 FROM shipment JOIN supplier ON supplier.sno = shipment.sno
  WHERE shipment.pno = part.pno AND city = 'Chicago');
