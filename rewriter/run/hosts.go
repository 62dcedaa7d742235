package run

import (
	"context"
	"slices"
)

// hosted is a connection that knows which machine it goes to.
type hosted interface{ Host() string }

// shareHosts tells the sites that read their tables on one machine that they do. Each would plan as if it had all the cores.
func (x *Execution) shareHosts(ctx context.Context, steps []*Step) error {
	readers := map[string][]*session{}
	for _, step := range steps {
		if s := x.sessions[step.Site]; s != nil && len(step.Fragments()) > 0 {
			if conn, knows := s.conn.(hosted); knows && !slices.Contains(readers[conn.Host()], s) {
				readers[conn.Host()] = append(readers[conn.Host()], s)
			}
		}
	}
	for _, sessions := range readers {
		for i := 0; len(sessions) > 1 && i < len(sessions); i++ {
			if err := sessions[i].queue(ctx, "share_host"); err != nil {
				return &Error{Site: sessions[i].site.Name, Step: sessions[i].first, Err: err}
			}
		}
	}
	return nil
}
