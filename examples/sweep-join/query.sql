-- The alarms that were raised during each outage.
SELECT o.id, a.id FROM outage o JOIN alarm a ON a.raised >= o.began AND a.raised < o.ended;
