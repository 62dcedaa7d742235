package sql

import (
	"slices"

	"github.com/sqlc-dev/oliphant/ast"
)

func (r *ddlReader) alterTable(s *ast.AlterTableStmt) {
	if d := r.find(s.Relation); d != nil && d.view != nil {
		for _, node := range s.Cmds {
			d.view.Guarded = d.view.Guarded || isOn(option(node.GetAlterTableCmd().GetDef().GetList().GetItems(), "security_barrier"))
		}
	}
	if s.Objtype != ast.ObjectType_OBJECT_TABLE && s.Objtype != ast.ObjectType_OBJECT_FOREIGN_TABLE {
		return
	}
	for _, node := range s.Cmds {
		cmd := node.GetAlterTableCmd()
		// A dump also says ALTER TABLE of sequences, and drops constraints before their tables exist.
		mustExist := !s.MissingOk && slices.Contains([]ast.AlterTableType{
			ast.AlterTableType_AT_AddColumn, ast.AlterTableType_AT_AddConstraint, ast.AlterTableType_AT_SetNotNull,
			ast.AlterTableType_AT_AlterColumnType, ast.AlterTableType_AT_AttachPartition, ast.AlterTableType_AT_DropNotNull,
			ast.AlterTableType_AT_DropColumn, ast.AlterTableType_AT_ClusterOn,
		}, cmd.GetSubtype())
		if !mustExist && r.find(s.Relation) == nil {
			continue
		}
		if t := r.table(s.Relation); t != nil {
			r.alterColumn(t, cmd, s.Relation.Location)
			r.alterRest(t, cmd)
		}
	}
}

func (r *ddlReader) alterColumn(t *relationDraft, cmd *ast.AlterTableCmd, at int32) {
	def := cmd.Def.GetColumnDef()
	exists := func() bool {
		return (!cmd.MissingOk || t.position(cmd.Name) >= 0) && r.hasColumns(t, r.src, at, cmd.Name)
	}
	switch cmd.Subtype {
	case ast.AlterTableType_AT_AddColumn:
		if !cmd.MissingOk || t.position(def.Colname) < 0 {
			r.addColumn(t, def, false)
			r.addColumnConstraints(t, def)
		}
	case ast.AlterTableType_AT_SetNotNull, ast.AlterTableType_AT_DropNotNull:
		if exists() {
			t.columns[t.position(cmd.Name)].notNull = cmd.Subtype == ast.AlterTableType_AT_SetNotNull
		}
	case ast.AlterTableType_AT_AlterColumnType:
		if exists() {
			t.columns[t.position(cmd.Name)].typ = r.column(cmd.Name, def.TypeName, def.CollClause).typ
		}
	case ast.AlterTableType_AT_DropColumn:
		if exists() {
			t.columns = slices.DeleteFunc(t.columns, func(c columnDraft) bool { return c.name == cmd.Name })
			t.constraints = slices.DeleteFunc(t.constraints, func(c *constraintDraft) bool { return slices.Contains(c.columns, cmd.Name) })
		}
	}
}

func (r *ddlReader) alterRest(t *relationDraft, cmd *ast.AlterTableCmd) {
	switch cmd.Subtype {
	case ast.AlterTableType_AT_AddConstraint:
		r.addConstraint(t, cmd.Def.GetConstraint(), nil)
	case ast.AlterTableType_AT_DropConstraint:
		if t.constraint(cmd.Name) == nil {
			// It may be a CHECK that PostgreSQL named otherwise than we did, so none can be trusted.
			for _, c := range t.constraints {
				c.doubtful = c.doubtful || c.check != nil
			}
		}
		t.dropConstraint(cmd.Name)
	case ast.AlterTableType_AT_ValidateConstraint:
		if c := t.constraint(cmd.Name); c != nil && !c.isIndex {
			c.doubtful = false
		}
	case ast.AlterTableType_AT_ClusterOn, ast.AlterTableType_AT_DropCluster:
		t.clusteredOn = cmd.Name
	case ast.AlterTableType_AT_AddInherit:
		if parent := r.table(cmd.Def.GetRangeVar()); parent != nil && !t.some(func(below *relationDraft) bool { return below == parent }) {
			parent.heirs = append(parent.heirs, t)
		}
	case ast.AlterTableType_AT_AlterConstraint:
		altered := cmd.Def.GetAtalterConstraint()
		if c := t.constraint(altered.GetConname()); c != nil {
			c.deferrable, c.doubtful = c.deferrable || altered.Deferrable, c.doubtful || altered.AlterEnforceability
		}
	case ast.AlterTableType_AT_EnableRowSecurity, ast.AlterTableType_AT_DisableRowSecurity:
		t.rowSecurity = cmd.Subtype == ast.AlterTableType_AT_EnableRowSecurity
	case ast.AlterTableType_AT_DisableTrigAll, ast.AlterTableType_AT_EnableTrigAll:
		t.triggersOff = cmd.Subtype == ast.AlterTableType_AT_DisableTrigAll
	case ast.AlterTableType_AT_AttachPartition:
		attached := cmd.Def.GetPartitionCmd()
		partition := r.table(attached.Name)
		if partition != nil && partition.some(func(below *relationDraft) bool { return below == t }) {
			r.fail(r.src, attached.Name.Location, "%s cannot be a partition of itself", partition.name)
			return
		}
		if partition != nil {
			partition.attach(t, attached.Bound)
		}
	case ast.AlterTableType_AT_DetachPartition:
		if partition := r.table(cmd.Def.GetPartitionCmd().Name); partition != nil {
			partition.detach()
		}
	}
}
