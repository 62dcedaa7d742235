//go:build !wasm

package site

import (
	"slices"
	"strings"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

// Behind a pooler, the next transaction of a server's session may be another client's. So every setting is made with
// SET LOCAL, in the request that begins a transaction. A request of several statements is a transaction by itself.

// idle is the status of a session that is in no transaction.
const idle = 'I'

// noteSettings takes in the server's startup report, so that only a setting that differs costs a statement.
func (p *postgres) noteSettings() {
	p.ownZone, p.zone = p.conn.ParameterStatus("TimeZone"), "UTC"
	for _, setting := range []struct{ name, value string }{{"DateStyle", "ISO"}, {"IntervalStyle", "postgres"}} {
		if have, _, _ := strings.Cut(p.conn.ParameterStatus(setting.name), ","); have != setting.value {
			p.styles = append(p.styles, "SET LOCAL "+setting.name+"="+setting.value)
		}
	}
}

func (p *postgres) TimeZone() string { return p.ownZone }

func (p *postgres) SetTimeZone(name string) {
	changed := name != p.zone
	if p.zone = name; changed && !p.isIdle() {
		p.Queue(p.zoneSetting())
	}
}

func (p *postgres) zoneSetting() string {
	return "SET LOCAL TimeZone=" + Literal(sqlgen.PostgreSQL, p.zone)
}

// settings gives the statements with which each transaction begins.
func (p *postgres) settings() []string {
	if p.zone == p.ownZone || p.zone == "UTC" && p.ownZone == "Etc/UTC" {
		return p.styles
	}
	return append(slices.Clip(p.styles), p.zoneSetting())
}

// request puts the queued statements before one more, and the settings wherever a transaction begins.
func (p *postgres) request(sql string) string {
	var statements []string
	begins := p.isIdle()
	for _, statement := range append(p.queued, sql) {
		if begins {
			statements = append(statements, p.settings()...)
		}
		statements = append(statements, statement)
		begins = strings.HasSuffix(statement, "COMMIT") || strings.HasSuffix(statement, "ROLLBACK")
	}
	p.queued = nil
	return strings.Join(statements, ";")
}

// queueOutputSettings sees that values of the types are printed in full. A server does not report these settings, so
// they are made for each query whose columns may hold a float or a bytea, as an array or a record may.
func (p *postgres) queueOutputSettings(types []algebra.Type) {
	holdsAny := slices.ContainsFunc(types, mayHoldOthers)
	if holdsAny || slices.ContainsFunc(types, func(t algebra.Type) bool { return t.Kind == algebra.KindFloat }) {
		p.Queue("SET LOCAL extra_float_digits=3")
	}
	if holdsAny || slices.Contains(types, algebra.Bytea) {
		p.Queue("SET LOCAL bytea_output=hex")
	}
}

// mayHoldOthers reports whether a type may be an array or a record.
func mayHoldOthers(t algebra.Type) bool {
	return t.Kind == algebra.KindUnknown ||
		t.Kind == algebra.KindOther && !slices.Contains([]algebra.Type{algebra.Timestamptz, algebra.TimeOfDay, algebra.UUID, algebra.Bytea}, t)
}

// readArrayNulls goes before arrays that may have a NULL. A server does not report this setting either.
func (p *postgres) readArrayNulls() {
	if setting := "SET LOCAL array_nulls=on"; !slices.Contains(p.queued, setting) {
		p.Queue(setting)
	}
}

// queueInputSettings sees that the rows which are copied into a table are read as they are meant.
func (p *postgres) queueInputSettings(into Table) {
	if slices.ContainsFunc(into.Columns, func(c Column) bool { return mayHoldOthers(c.Type) }) {
		p.readArrayNulls()
	}
}
