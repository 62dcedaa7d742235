package run_test

import (
	"context"
	"fmt"
	"log"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/dsl/algebra"
	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/run"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func ExampleRunner_Query() {
	optimizer := must(rewriter.New(rewriter.Config{Catalog: must(catalog.Load("../../examples/bikes/catalog.yaml"))}))
	runner := run.New(optimizer)
	defer runner.Close()

	query := must(optimizer.Read(diag.Source{Text: "SELECT count(*) FROM ride WHERE day >= $1"}))
	result := must(runner.Query(context.Background(), must(run.Bind(query, []string{"2025-06-01"}))))
	defer result.Close()
	err := result.Rows(func(row []algebra.Datum) error {
		_, err := fmt.Println(row[0].Text, "rides")
		return err
	})
	if err != nil {
		fmt.Println(err)
	}
	// Output: 20 rides
}

func ExampleRunner_Start() {
	ctx := context.Background()
	optimizer := must(rewriter.New(rewriter.Config{Catalog: must(catalog.Load("../../examples/bikes/catalog.yaml"))}))
	runner := run.New(optimizer)
	defer runner.Close()

	execution := must(runner.Start(ctx, must(optimizer.Optimize(ctx, "SELECT id FROM ride WHERE id <= 5 AND city = 'Lyon'"))))
	defer execution.Close()
	for _, step := range execution.Steps {
		fmt.Println(step.Site, must(execution.Run(ctx, step)).Rows, step.Hops)
	}
	// Output: lyon 2 [{lyon hq}]
}
