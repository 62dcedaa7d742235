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
	commands := slices.SortedStableFunc(slices.Values(s.Cmds), func(a, b *ast.Node) int { return alterPass(a) - alterPass(b) })
	for _, node := range commands {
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
			r.alterColumn(t, cmd, s.Relation)
			r.alterRest(t, cmd, s.Relation)
		}
	}
}

// alterPass gives the order in which PostgreSQL carries out the commands of one ALTER TABLE.
func alterPass(node *ast.Node) int {
	switch cmd := node.GetAlterTableCmd(); cmd.GetSubtype() {
	case ast.AlterTableType_AT_DropColumn, ast.AlterTableType_AT_DropConstraint, ast.AlterTableType_AT_DropNotNull:
		return 0
	case ast.AlterTableType_AT_AlterColumnType, ast.AlterTableType_AT_AddColumn:
		return 1
	case ast.AlterTableType_AT_AddConstraint:
		return 2
	}
	return 3
}

func (r *ddlReader) alterColumn(t *relationDraft, cmd *ast.AlterTableCmd, name *ast.RangeVar) {
	def := cmd.Def.GetColumnDef()
	change := func(apply func(member *relationDraft, c *columnDraft)) {
		if cmd.MissingOk && t.position(cmd.Name) < 0 || !r.hasColumns(t, r.src, name.Location, cmd.Name) {
			return
		}
		for _, member := range t.family(name.Inh) {
			if i := member.position(cmd.Name); i >= 0 {
				apply(member, &member.columns[i])
			}
		}
	}
	switch cmd.Subtype {
	case ast.AlterTableType_AT_AddColumn:
		if t.position(def.Colname) < 0 || !cmd.MissingOk && r.mode == certain {
			r.appendColumn(t, def)
		}
	case ast.AlterTableType_AT_SetNotNull:
		change(func(member *relationDraft, c *columnDraft) { r.setNotNull(member, c, "") })
	case ast.AlterTableType_AT_DropNotNull:
		change(func(_ *relationDraft, c *columnDraft) { c.notNull, c.notNullName = false, "" })
	case ast.AlterTableType_AT_DropExpression:
		change(func(_ *relationDraft, c *columnDraft) { c.generatedFrom = nil })
	case ast.AlterTableType_AT_AlterColumnType:
		change(func(_ *relationDraft, c *columnDraft) {
			altered := r.column(cmd.Name, def.TypeName, def.CollClause)
			c.typ, c.written = altered.typ, altered.written
		})
	case ast.AlterTableType_AT_DropColumn:
		change(func(member *relationDraft, _ *columnDraft) { r.dropColumn(member, cmd.Name, cascades(cmd.Behavior)) })
	}
}

func (r *ddlReader) appendColumn(t *relationDraft, def *ast.ColumnDef) {
	before := t.columnNames()
	if r.addColumn(t, def, false); len(t.columns) == len(before) {
		return
	}
	r.hideColumn(t, before, def.Colname)
	r.addConstraints(t, withoutRepeatedKeys(r.columnConstraints(t, def)))
	for _, member := range t.family(true) {
		if member.position(def.Colname) < 0 {
			r.hideColumn(member, member.columnNames(), def.Colname)
			member.columns = append(member.columns, t.columns[len(before)])
		}
	}
}

func (r *ddlReader) alterRest(t *relationDraft, cmd *ast.AlterTableCmd, name *ast.RangeVar) {
	switch cmd.Subtype {
	case ast.AlterTableType_AT_AddConstraint:
		c := cmd.Def.GetConstraint()
		if r.mode == certain || t.constraint(c.GetConname()) == nil {
			r.addConstraints(t, []*constraintDraft{r.constraintOf(t, c, nil)})
		}
	case ast.AlterTableType_AT_DropConstraint:
		r.dropNamedConstraint(t, cmd, name)
	case ast.AlterTableType_AT_ValidateConstraint:
		if c := t.constraint(cmd.Name); c != nil && !c.hasIndex && r.mode != uncertain {
			c.doubtful = false
		}
	case ast.AlterTableType_AT_DropInherit:
		if parent := r.table(cmd.Def.GetRangeVar()); parent != nil && r.mode != uncertain {
			parent.disinherit(t)
			r.copyConstraints(t, parent, func(c *constraintDraft) bool { return c.inherited })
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
		t.rowSecurity = cmd.Subtype == ast.AlterTableType_AT_EnableRowSecurity || t.rowSecurity && r.mode == uncertain
	case ast.AlterTableType_AT_DisableTrigAll, ast.AlterTableType_AT_EnableTrigAll:
		t.triggersOff = cmd.Subtype == ast.AlterTableType_AT_DisableTrigAll || t.triggersOff && r.mode == uncertain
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
			for above := partition.parent; above != nil; above = above.parent {
				r.copyConstraints(partition, above, func(*constraintDraft) bool { return true })
			}
			partition.detach()
		}
	}
}
