package trace_test

import (
	"context"
	"fmt"
	"log"

	"github.com/planwright/planwright/catalog"
	"github.com/planwright/planwright/rewriter"
	"github.com/planwright/planwright/rewriter/trace"
)

func Example() {
	sites, err := catalog.Load("../../examples/managers/catalog.yaml")
	if err != nil {
		log.Fatal(err)
	}
	optimizer, err := rewriter.New(rewriter.Config{Catalog: sites})
	if err != nil {
		log.Fatal(err)
	}
	followed, err := optimizer.Rules().Find("use_hash_join")
	if err != nil {
		log.Fatal(err)
	}
	t := trace.New(followed...)
	if _, err := optimizer.Optimize(trace.NewContext(context.Background(), t), "SELECT * FROM emp, asg WHERE emp.eno < asg.eno"); err != nil {
		log.Fatal(err)
	}
	fmt.Println(t.Why(followed[0]).Miss)
	// Output: this guard was false: hashable(on, l, r)
}
