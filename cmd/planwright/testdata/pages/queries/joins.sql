SELECT s.k + 1 FROM small s LEFT JOIN small o USING (k) WHERE NOT EXISTS (SELECT FROM small n WHERE n.א = s.k)
