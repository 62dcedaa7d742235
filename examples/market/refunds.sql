SELECT sale.item, refund.reason
FROM seller
JOIN sale ON sale.seller_id = seller.id
JOIN refund ON refund.sale_id = sale.id
WHERE seller.tier = 'gold' AND refund.reason = 'broken'
