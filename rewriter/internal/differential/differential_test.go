package differential_test

import (
	"testing"

	"github.com/planwright/planwright/catalog/site/pgtest"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/internal/differential"
	"github.com/planwright/planwright/rewriter/run"
)

var models = []rewriter.Config{{Model: "standard"}, {Model: "bytes"}, {Model: "tuples"}}

func TestPlansAgreeWithOneSQLiteDatabase(t *testing.T) {
	differential.Suite{Cases: 100, Seed: 1, Configs: models}.Run(t)
}

func TestDynamicPlansAgreeWithOneSQLiteDatabase(t *testing.T) {
	differential.Suite{Cases: 40, Seed: 2001, Configs: models[:2], Reoptimize: run.Dynamic}.Run(t)
}

func TestDynamicPlansAgreeWithOnePostgreSQLDatabase(t *testing.T) {
	server := pgtest.Start(t)
	differential.Suite{
		Cases: 20, Seed: 3002, Configs: models[1:2], Reoptimize: run.Dynamic,
		Judge: server.Database(t), Servers: []string{server.Database(t), server.Database(t)},
	}.Run(t)
}

func TestPlansAgreeWithOnePostgreSQLDatabase(t *testing.T) {
	server := pgtest.Start(t)
	differential.Suite{
		Cases: 60, Seed: 1001, Configs: models,
		Judge: server.Database(t), Servers: []string{server.Database(t), server.Database(t)},
	}.Run(t)
}

// Past six tables a join is searched by branch and bound.
func TestJoinsOfNineTablesAgreeWithOneDatabase(t *testing.T) {
	differential.Suite{Cases: 12, Seed: 4001, Joined: 9, Configs: models[:1]}.Run(t)
}
