//go:build !wasm

package site

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
)

func (p *postgres) EstimateRows(ctx context.Context, selects []string) ([]float64, error) {
	if err := p.awaitLocale(ctx); err != nil {
		return nil, err
	}
	// Planning calls functions whose arguments are constant.
	const begin, explain = "BEGIN READ ONLY", ";EXPLAIN(FORMAT JSON)"
	results, err := p.conn.Exec(ctx, p.request(begin+explain+strings.Join(selects, explain)+";ROLLBACK")).ReadAll()
	if err != nil {
		return nil, p.explain(ctx, err)
	}
	var estimates []float64
	for _, result := range results {
		for _, row := range result.Rows {
			var plans []struct {
				Plan struct {
					Rows *float64 `json:"Plan Rows"`
				}
			}
			if len(row) == 1 && json.Unmarshal(row[0], &plans) == nil && len(plans) == 1 && plans[0].Plan.Rows != nil {
				estimates = append(estimates, *plans[0].Plan.Rows)
			}
		}
	}
	if len(estimates) != len(selects) {
		return nil, errors.New("its answer to EXPLAIN is not in PostgreSQL's form")
	}
	return estimates, nil
}
