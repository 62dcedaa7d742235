SELECT country, sum(fare) FROM trip JOIN city ON trip.city = city.id GROUP BY country;
