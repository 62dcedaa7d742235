package sqlitefn

import (
	"database/sql/driver"
	"errors"
	"strings"
	"testing"
)

func TestAGroupTakesBoundedMemory(t *testing.T) {
	row := []driver.Value{strings.Repeat("x", 1<<20), ","}
	window, group := &gathered{result: joinTexts}, &gathered{result: joinTexts}
	refusedAt := 0
	for i := 1; i <= 600; i++ {
		if err := errors.Join(window.Step(nil, row), window.WindowInverse(nil, row)); err != nil {
			t.Fatalf("a window of one row, at row %d: %v", i, err)
		}
		if refusedAt == 0 && errors.Is(group.Step(nil, row), errGatheredTooMuch) {
			refusedAt = i
		}
	}
	if refusedAt != 512 {
		t.Errorf("refused at row %d", refusedAt)
	}
}
