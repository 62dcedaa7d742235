//go:build !wasm

package site

import (
	"context"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/sqlgen"
)

func (p *postgres) QueueCopy(into Table, rows Rows) {
	p.queueInputSettings(into)
	p.Queue(copyStatement(into))
	p.copies = append(p.copies, rows)
}

// fly sends a request and, without waiting for the server, the rows of each COPY FROM in it. It gives out each row that
// comes back. After an error the session is closed, since its rows may be half sent.
func (p *postgres) fly(ctx context.Context, request string, out io.Writer) (err error) {
	socket, copies := p.conn.Conn(), p.copies
	p.copies = nil
	cancelled := make(chan struct{})
	cancel := func() {
		defer close(cancelled)
		limited, done := context.WithTimeout(context.WithoutCancel(ctx), patience)
		defer done()
		_ = p.conn.CancelRequest(limited) // else the server stops when it finds the connection gone
		_ = socket.SetDeadline(time.Now())
	}
	stop := context.AfterFunc(ctx, cancel)
	sent := make(chan error, 1)
	go func() { sent <- sendFlight(socket, request, copies) }()
	if p.asked != nil {
		<-p.asked.done // cancel ends this wait too
	}
	refused, err := p.receiveFlight(out)
	if err == nil {
		err = <-sent
	}
	switch undisturbed := stop(); {
	case !undisturbed:
		<-cancelled
		err = context.Cause(ctx)
	case err == nil:
		return nil
	case !refused:
		cancel()
	}
	err = p.explain(ctx, err)
	p.abandoned = true
	_ = socket.Close()
	return err
}

// messageWriter sends what it is given as the data of a COPY.
type messageWriter struct{ socket io.Writer }

func (w messageWriter) Write(data []byte) (int, error) {
	return len(data), w.send(&pgproto3.CopyData{Data: data})
}

func (w messageWriter) send(message pgproto3.FrontendMessage) error {
	encoded, err := message.Encode(nil)
	if err == nil {
		_, err = w.socket.Write(encoded)
	}
	return err
}

func sendFlight(socket io.Writer, request string, copies []Rows) error {
	w := messageWriter{socket}
	err := w.send(&pgproto3.Query{String: request})
	for i := 0; err == nil && i < len(copies); i++ {
		if err = writeRows(w, copies[i]); err != nil {
			return errors.Join(err, w.send(&pgproto3.CopyFail{Message: err.Error()}))
		}
		err = w.send(&pgproto3.CopyDone{})
	}
	return err
}

func (p *postgres) receiveFlight(out io.Writer) (refused bool, err error) {
	for {
		message, err := p.conn.ReceiveMessage(context.Background())
		switch message := message.(type) {
		case *pgproto3.CopyData:
			_, err = out.Write(message.Data)
		case *pgproto3.ErrorResponse:
			return true, pgconn.ErrorResponseToPgError(message)
		case *pgproto3.ReadyForQuery:
			return false, nil
		}
		if err != nil {
			return false, err
		}
	}
}

// Inline spells each column as an array, whose length tells the planner how many rows there are.
func (p *postgres) Inline(t Table, rows Rows) (sql string, ok bool) {
	arrays, names := make([][]byte, len(t.Columns)), make([]string, len(t.Columns))
	for i, c := range t.Columns {
		// Another type may be an array itself, or have no array, or a collation that a cast does not give.
		if names[i] = sqlgen.QuoteName(c.Name); c.Type.Kind == algebra.KindOther || c.Type.Kind == algebra.KindUnknown || c.Type.Collation() != (algebra.Collation{}) {
			return "", false
		}
	}
	hasNull := false
	err := rows(func(row []algebra.Datum) error {
		for i, d := range row {
			arrays[i], hasNull = appendElement(append(arrays[i], ','), d), hasNull || d.Null
		}
		return nil
	})
	if hasNull {
		p.readArrayNulls()
	}
	values := make([]string, len(arrays))
	for i, array := range arrays {
		values[i] = Literal(sqlgen.PostgreSQL, "{"+strings.TrimPrefix(string(array), ",")+"}") + "::" + sqlgen.PostgreSQL.TypeName(t.Columns[i].Type) + "[]"
	}
	return "(SELECT*FROM unnest(" + strings.Join(values, ",") + ")t(" + strings.Join(names, ",") + "))", err == nil
}

func appendElement(array []byte, d algebra.Datum) []byte {
	switch {
	case d.Null:
		return append(array, "NULL"...)
	case d.Text != "" && !strings.ContainsAny(d.Text, "\"\\{},\t\n\r\v\f") && strings.Trim(d.Text, " ") == d.Text && !strings.EqualFold(d.Text, "null"):
		return append(array, d.Text...)
	}
	return append(append(append(array, '"'), elementEscapes.Replace(d.Text)...), '"')
}

var elementEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// Release does not wait for the server's answer, which [postgres.Resume] reads.
func (p *postgres) Release() error {
	if p.abandoned || p.isAsking() || p.conn.IsClosed() || p.conn.IsBusy() {
		return errors.New("the session has broken off")
	}
	p.queued, p.copies, p.zone = nil, nil, "UTC"
	if p.asked != nil && p.asked.err != nil { // the next query asks again
		p.asked = nil
	}
	if p.conn.TxStatus() == idle {
		return nil
	}
	p.released = true
	return messageWriter{p.conn.Conn()}.send(&pgproto3.Query{String: "ROLLBACK"})
}

func (p *postgres) Resume(ctx context.Context) error {
	if !p.released {
		return nil
	}
	p.released = false
	socket := p.conn.Conn()
	defer context.AfterFunc(ctx, func() { _ = socket.SetDeadline(time.Now()) })()
	if err := socket.SetDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	if _, err := p.receiveFlight(io.Discard); err != nil {
		p.abandoned = true
		return err
	}
	// A server that has ended the session since has said so by now.
	if err := socket.SetDeadline(time.Now().Add(100 * time.Microsecond)); err != nil {
		return err
	} else if _, err = p.conn.ReceiveMessage(context.Background()); !pgconn.Timeout(err) {
		p.abandoned = true
		return errors.New("the server has ended the session")
	}
	return socket.SetDeadline(time.Time{})
}
