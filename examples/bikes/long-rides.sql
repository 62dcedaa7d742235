SELECT day, minutes FROM ride WHERE city = $1 AND minutes > $2 ORDER BY id;
