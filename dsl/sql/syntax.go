package sql

import (
	"iter"
	"reflect"
	"strings"
	"sync"

	"google.golang.org/protobuf/proto"
)

// Parse trees are walked by Go's reflection. That of protobuf first describes each kind of node, which takes milliseconds.

// layouts has a *layout for each type of node.
var layouts sync.Map

// layout lists the fields of a node that say something, which its places in the text do not.
type layout struct{ branches, leaves []int }

func layoutOf(t reflect.Type) *layout {
	if known, found := layouts.Load(t); found {
		return known.(*layout)
	}
	l := &layout{}
	for i := range t.NumField() {
		f := t.Field(i)
		switch kind := f.Type.Kind(); {
		case !f.IsExported(), f.Name == "Location", strings.HasSuffix(f.Name, "ListStart"), strings.HasSuffix(f.Name, "ListEnd"):
		case kind == reflect.Pointer, kind == reflect.Interface, kind == reflect.Slice && f.Type.Elem().Kind() == reflect.Pointer:
			l.branches = append(l.branches, i)
		default:
			l.leaves = append(l.leaves, i)
		}
	}
	layouts.Store(t, l)
	return l
}

// children gives the nodes right below one.
func children(node proto.Message) iter.Seq[proto.Message] {
	return func(yield func(proto.Message) bool) { eachChild(reflect.ValueOf(node), yield) }
}

func eachChild(node reflect.Value, yield func(proto.Message) bool) bool {
	if node.IsNil() {
		return true
	}
	node = node.Elem()
	for _, i := range layoutOf(node.Type()).branches {
		switch field := node.Field(i); {
		case field.IsNil():
		case field.Kind() == reflect.Interface: // one of several fields, in a wrapper
			if !eachChild(field.Elem(), yield) {
				return false
			}
		case field.Kind() == reflect.Slice:
			for j := range field.Len() {
				if item := field.Index(j); !item.IsNil() && !yield(item.Interface().(proto.Message)) {
					return false
				}
			}
		case !yield(field.Interface().(proto.Message)):
			return false
		}
	}
	return true
}

// inspectSyntax visits a tree from the top, and goes below a node if visit says so.
func inspectSyntax(node proto.Message, visit func(proto.Message) bool) {
	var walk func(proto.Message) bool
	walk = func(node proto.Message) bool {
		v := reflect.ValueOf(node)
		return v.IsNil() || !visit(node) || eachChild(v, walk)
	}
	walk(node)
}

// someNode reports whether a test holds for some part of a statement.
func someNode(node proto.Message, test func(proto.Message) bool) (found bool) {
	inspectSyntax(node, func(part proto.Message) bool {
		found = found || test(part)
		return !found
	})
	return found
}

// syntaxIn gives the nodes of one kind in a tree.
func syntaxIn[T proto.Message](tree proto.Message) (found []T) {
	inspectSyntax(tree, func(node proto.Message) bool {
		if wanted, is := node.(T); is {
			found = append(found, wanted)
		}
		return true
	})
	return found
}

// locate gives the offset at which a node starts, or -1. It walks the whole node, so it is for mistakes only.
func locate(node proto.Message) int32 {
	first := int32(-1)
	inspectSyntax(node, func(part proto.Message) bool {
		// The parser leaves 0 in some nodes that have no place.
		if placed, is := part.(interface{ GetLocation() int32 }); is && placed.GetLocation() > 0 && (first < 0 || placed.GetLocation() < first) {
			first = placed.GetLocation()
		}
		return true
	})
	return first
}

// sameSyntax reports whether two nodes differ in their places alone.
func sameSyntax(a, b proto.Message) bool { return sameBranch(reflect.ValueOf(a), reflect.ValueOf(b)) }

func sameBranch(a, b reflect.Value) bool {
	switch {
	case a.Kind() == reflect.Slice:
		same := a.Len() == b.Len()
		for i := 0; same && i < a.Len(); i++ {
			same = sameBranch(a.Index(i), b.Index(i))
		}
		return same
	case a.IsNil() || b.IsNil():
		return a.IsNil() == b.IsNil()
	case a.Elem().Type() != b.Elem().Type():
		return false
	case a.Kind() == reflect.Interface:
		return sameBranch(a.Elem(), b.Elem())
	}
	a, b = a.Elem(), b.Elem()
	l := layoutOf(a.Type())
	for _, i := range l.leaves {
		if x, y := a.Field(i), b.Field(i); x.Comparable() && !x.Equal(y) || !x.Comparable() && !reflect.DeepEqual(x.Interface(), y.Interface()) {
			return false
		}
	}
	for _, i := range l.branches {
		if !sameBranch(a.Field(i), b.Field(i)) {
			return false
		}
	}
	return true
}
