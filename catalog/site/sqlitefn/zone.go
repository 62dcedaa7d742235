package sqlitefn

import (
	"database/sql/driver"
	"fmt"
	"strings"
	"time"
	_ "time/tzdata" // not every system has the zones
)

// zoneNamed finds a zone. Abbreviations are refused: to PostgreSQL, CET has no summer time, and to Go it has.
var zoneNamed = memoize(func(name string) (*time.Location, error) {
	if strings.EqualFold(name, "UTC") || strings.EqualFold(name, "GMT") {
		return time.UTC, nil
	}
	if zone, err := time.LoadLocation(name); err == nil && strings.Contains(name, "/") {
		return zone, nil
	}
	return nil, fmt.Errorf("an SQLite site does not know the time zone %.40q; write UTC, or a name such as Europe/Paris", name)
})

// inZone defines AT TIME ZONE by how it moves a time that is given in UTC.
func inZone(move func(at time.Time, zone *time.Location) time.Time) function {
	return func(args []driver.Value) (driver.Value, error) {
		zone, err := zoneNamed(text(args[0]))
		if err != nil {
			return nil, err
		}
		at, err := moment(args[1])
		return timestamp(move(at, zone)), err
	}
}

// fromWallClock finds the instant at which a zone's clocks show a time. As in PostgreSQL, a time that they skip has
// the offset before the change, and one that they repeat has the offset after it.
func fromWallClock(wall time.Time, zone *time.Location) time.Time {
	offset := func(at time.Time) time.Duration {
		_, seconds := at.In(zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	if after := offset(wall.AddDate(0, 0, 1)); offset(wall.Add(-after)) == after {
		return wall.Add(-after)
	}
	return wall.Add(-offset(wall.AddDate(0, 0, -1)))
}
