package diag

import "testing"

func TestClosest(t *testing.T) {
	candidates := []string{"apt", "emp", "select", "Salary"}
	for name, want := range map[string]string{
		"epm": "emp", "selcet": "select", "SALARY": "Salary", "salry": "Salary", "department": "", "x": "", "": "",
	} {
		if got := Closest(name, candidates); got != want {
			t.Errorf("Closest(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestErrorPointsAtItsPlace(t *testing.T) {
	for _, c := range []struct {
		source Source
		offset int
		want   string
	}{
		{Source{Name: "f", Text: "a\r\n\té x\r\n"}, 7, "f:2:4: wrong\n\té x\n\t  ^"},
		{Source{Name: "f", Text: "x", Line: 4, Column: 2}, 0, "f:5:3: wrong\n  x\n  ^"},
		{Source{Name: "f", Text: "日e\u0301\x1bx"}, 7, "f:1:5: wrong\n日e\u0301\ufffdx\n    ^"},
		{Source{Name: "f", Text: "ab"}, 99, "f:1:3: wrong\nab\n  ^"},
	} {
		if got := c.source.Errorf(c.offset, "wrong").Error(); got != c.want {
			t.Errorf("got\n%s\nwant\n%s", got, c.want)
		}
	}
}

func TestWarningsAreNoError(t *testing.T) {
	warning, fault := &Error{Message: "odd", Warning: true}, &Error{Message: "wrong"}
	if err := (List{warning}).Err(); err != nil {
		t.Error(err)
	}
	if err := (List{warning, fault}).Err(); err == nil || err.Error() != "wrong" {
		t.Errorf("got %v, want only the fault", err)
	}
}
