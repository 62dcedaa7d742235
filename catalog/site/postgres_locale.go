//go:build !wasm

package site

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/planwright/planwright/dsl/algebra"
)

// localeRequest is answered in the background, so that a query can follow it without waiting a round trip.
type localeRequest struct {
	// inTransaction says that it leaves one open. Else no query may follow: a pooler would give the session away in between.
	inTransaction bool
	// done is closed when the other fields are set. Until then the connection may be written, but not read.
	done   chan struct{}
	locale algebra.Locale
	err    error
}

// AskLocale sends the request whose answer [postgres.Locale] gives. After it, that may be called beside any other method.
func (p *postgres) AskLocale() {
	if p.asked != nil {
		return
	}
	// Most queries that sort text pay for this request at each site, so it is kept short.
	provided := ""
	switch version, _ := strconv.Atoi(fmt.Sprintf("%.2s", p.conn.ParameterStatus("server_version"))); {
	case version >= 17:
		provided = ",datlocprovider,datlocale,daticurules"
	case version == 16:
		provided = ",datlocprovider,daticulocale,daticurules"
	case version == 15:
		provided = ",datlocprovider,daticulocale"
	}
	sql := `COPY(SELECT concat(datcollate,'|',datctype,'|'` + provided + `)l FROM pg_database WHERE datname=current_catalog)TO STDOUT`
	begins := len(p.queued) > 0 && strings.HasPrefix(p.queued[0], "BEGIN")
	r := &localeRequest{inTransaction: begins || !p.isIdle(), done: make(chan struct{}), locale: algebra.NewLocale("", "", p.ownZone)}
	unsent := messageWriter{p.conn.Conn()}.send(&pgproto3.Query{String: p.request(sql)})
	p.asked = r
	go func() {
		defer close(r.done)
		if r.err = unsent; unsent != nil {
			return
		}
		row := make([]algebra.Datum, 1)
		refused, err := p.receiveFlight(lineWriter(func(line string) error {
			err := ParseRow(line, []algebra.Type{algebra.Text}, row)
			r.locale = p.parseLocale(row[0].Text)
			return err
		}))
		if r.err = p.explain(context.Background(), err); refused {
			_, _ = p.receiveFlight(io.Discard) // a lost connection fails the next request too
		}
	}()
}

func (p *postgres) parseLocale(answer string) algebra.Locale {
	collation, rest, _ := strings.Cut(answer, "|")
	ctype, rest, _ := strings.Cut(rest, "|")
	if provider := map[string]string{"i": "icu:", "b": "builtin:"}[rest[:min(len(rest), 1)]]; provider != "" {
		collation, ctype = provider+rest[1:], provider+rest[1:]
	}
	locale := algebra.NewLocale(collation, ctype, p.ownZone)
	// Only in these encodings is the order of bytes that of UTF-8.
	if encoding := p.conn.ParameterStatus("server_encoding"); locale.Collation == "" && !slices.Contains([]string{"UTF8", "LATIN1", "SQL_ASCII"}, encoding) {
		locale.Collation = "C." + encoding
	}
	return locale
}

func (p *postgres) Locale(ctx context.Context) (algebra.Locale, error) {
	p.AskLocale()
	select {
	case <-p.asked.done:
		return p.asked.locale, cmp.Or(context.Cause(ctx), p.asked.err)
	case <-ctx.Done():
		return algebra.Locale{}, context.Cause(ctx)
	}
}

// isAsking reports whether the locale is on its way.
func (p *postgres) isAsking() bool {
	if p.asked == nil {
		return false
	}
	select {
	case <-p.asked.done:
		return false
	default:
		return true
	}
}

func (p *postgres) isIdle() bool {
	if p.isAsking() {
		return !p.asked.inTransaction
	}
	return p.conn.TxStatus() == idle
}

// awaitLocale frees the connection for reading. If ctx ends first, the session is given up.
func (p *postgres) awaitLocale(ctx context.Context) error {
	if !p.isAsking() {
		return nil
	}
	select {
	case <-p.asked.done:
		return nil
	case <-ctx.Done():
		p.stopAsking()
		return context.Cause(ctx)
	}
}

func (p *postgres) stopAsking() {
	if p.isAsking() {
		p.abandoned = true
		_ = p.conn.Conn().SetReadDeadline(time.Now()) // it fails only on a closed socket, which ends the read too
		<-p.asked.done
	}
}
