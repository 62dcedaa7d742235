package rewriter_test

import (
	"testing"

	"github.com/planwright/planwright/dsl/diag"
	"github.com/planwright/planwright/dsl/notation"
	"github.com/planwright/planwright/rewriter"
)

// Whatever is read has a plan, and its rewritten SQL can be read again.
func FuzzOptimize(f *testing.F) {
	o, err := open(f, rewriter.Config{}, "")
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range []string{
		"select e.name from emp e join dept d on d.id = e.dept where e.id between 5 and 200 or not d.budget > 1.5 order by 1 limit 3",
		"select name, (select count(*) from emp where dept = d.id) from dept d where id not in (select dept from emp)",
		"select dept, avg(id), count(distinct name) from emp group by rollup (dept) having max(hired) > date '2020-01-31' + 1",
		"with a(x) as (values (1), (null)) select * from a except all select emp.id from emp full join dept using (name)",
		"select distinct on (dept) rank() over (order by id), p from emp left join lateral (select id / 2 p) l on id = $1",
		"select case when id in (1, 2) then name || 'x' end from emp where exists (select from dept where budget > all (select 1))",
		"project[dept.name](semi_join[dept.id = emp.dept](dept, select[hired is null](emp)))",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		q, err := o.Read(diag.Source{Text: text})
		if err != nil {
			return
		}
		if _, err := o.OptimizeQuery(t.Context(), q); err != nil {
			t.Fatal(err)
		}
		r, err := o.RewriteQuery(t.Context(), q, rewriter.RewriteOptions{})
		if err != nil || notation.Is(text) {
			return // the printer may refuse what SQL cannot say
		}
		if _, err := o.Read(diag.Source{Text: r.SQL}); err != nil {
			t.Errorf("%s\n%v", r.SQL, err)
		}
	})
}
