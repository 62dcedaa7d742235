package sql

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sqlc-dev/oliphant/ast"

	"github.com/planwright/planwright/dsl/algebra"
)

func (r *ddlReader) createDatabase(s *ast.CreatedbStmt) {
	locale := option(s.Options, "locale")
	collation, ctype := cmp.Or(option(s.Options, "lc_collate"), locale), cmp.Or(option(s.Options, "lc_ctype"), locale)
	if provider := strings.ToLower(option(s.Options, "locale_provider")); provider != "" && provider != "libc" {
		collation = provider + ":" + cmp.Or(option(s.Options, provider+"_locale"), locale)
		ctype = collation
	}
	zone := r.locale.TimeZone
	r.locale = algebra.NewLocale(collation, ctype, "")
	r.locale.TimeZone = zone
}

func (r *ddlReader) setForDatabase(s *ast.VariableSetStmt) {
	switch values := settingValues(s); strings.ToLower(s.Name) {
	case "timezone":
		r.locale.TimeZone = algebra.NewLocale("", "", strings.Join(values, "")).TimeZone
	case "search_path":
		r.searchPath = values
	}
}

// settingValues leaves out the schemas of a path that make no difference.
func settingValues(s *ast.VariableSetStmt) (values []string) {
	for _, arg := range s.Args {
		values = append(values, arg.GetAConst().GetSval().GetSval())
	}
	if len(values) > 0 && values[0] == systemSchema {
		values = values[1:]
	}
	return slices.DeleteFunc(values, func(name string) bool { return name == "$user" || name == "pg_temp" })
}

// grant notes the views that some role may read without a right to their tables.
func (r *ddlReader) grant(s *ast.GrantStmt) {
	if !s.IsGrant || s.Objtype != ast.ObjectType_OBJECT_TABLE {
		return
	}
	granted := r.created
	if s.Targtype == ast.GrantTargetType_ACL_TARGET_OBJECT {
		granted = nil
		for _, object := range s.Objects {
			granted = append(granted, r.find(object.GetRangeVar()))
		}
	}
	for _, d := range granted {
		if d != nil && d.view != nil {
			d.view.Guarded = true
		}
	}
}
