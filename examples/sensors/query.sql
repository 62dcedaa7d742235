SELECT sensor, celsius FROM reading WHERE in_building(sensor, 3) AND is_overheated(celsius);
