package sqlitefn

import (
	"database/sql/driver"
	"errors"
)

// bitUnion is bit_or.
type bitUnion struct{ bits driver.Value }

func (u *bitUnion) Step(_ *callContext, args []driver.Value) error {
	if next, ok := args[0].(int64); ok {
		bits, _ := u.bits.(int64)
		u.bits = bits | next
	} else if args[0] != nil {
		return errors.New("bit_or takes integers")
	}
	return nil
}

func (*bitUnion) WindowInverse(*callContext, []driver.Value) error {
	return errors.New("a row cannot leave a bit_or")
}

func (u *bitUnion) WindowValue(*callContext) (driver.Value, error) { return u.bits, nil }

func (*bitUnion) Final(*callContext) {}
