SELECT rider.name, count(*) AS rides, sum(ride.minutes * plan.per_minute) AS owed
FROM ride
JOIN rider ON rider.id = ride.rider_id
JOIN plan ON plan.id = rider.plan_id
WHERE ride.day >= DATE '2025-06-01'
GROUP BY rider.name
ORDER BY owed DESC
LIMIT 3;
