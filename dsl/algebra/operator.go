package algebra

import "slices"

// Role says what a subscript holds.
type Role uint8

// The roles of subscripts.
const (
	Predicate  Role = iota // conjuncts; a row passes when all are true
	Test                   // conjuncts whose three-valued result is kept
	Items                  // columns that pass through, and [As] definitions
	Reads                  // columns of the input
	Defines                // columns that the operator brings into being
	SortKeys               // [SortKey] nodes over columns
	Count                  // one expression that reads no input column, or none
	Tuples                 // [Tuple] nodes
	IndexNames             // [IndexRef] nodes
	Calls                  // calls of functions that give rows
	Locks                  // [Locking] nodes
)

// Subscript names one of an operator's bracketed parts.
type Subscript struct {
	Name string
	Role Role
}

// Variadic is the arity of an operator that takes any number of inputs.
const Variadic = -1

// Op is a relational or a scalar operator. Operators are compared by pointer.
type Op struct {
	Name       string
	Doc        string
	Scalar     bool
	Subscripts []Subscript
	Arity      int
	// Method is set for a physical operator. It has its logical operator's subscripts, then perhaps indexes.
	Method *Method
	id     int
}

// Method says how a physical operator treats its inputs. Inputs count from 0; -1 is none.
type Method struct {
	Implements *Op
	Keeps      int // the input whose order the output has
	Probes     int // the input that is a stored fragment, reached through an index and not read whole
	Fetches    int // the input that stays at its site, and is asked for the matches of each row of the other
	// Meaning is set for an operator that is defined by a tree.
	Meaning *Meaning
}

// Logical gives the operator that says what op computes: op itself, unless it is physical.
func (op *Op) Logical() *Op {
	if op.Method != nil {
		return op.Method.Implements
	}
	return op
}

// ID numbers the logical operators densely from 0, for use as an index.
func (op *Op) ID() int { return op.Logical().id }

func (op *Op) String() string { return op.Name }

// IsJoin reports whether op is one of the five joins that are not dependent.
func (op *Op) IsJoin() bool {
	op = op.Logical()
	return op == Join || op == LeftJoin || op == FullJoin || op == SemiJoin || op == AntiJoin
}

// IsDependent reports whether op's right input may read the columns of its left.
func (op *Op) IsDependent() bool { return op.ID() >= Apply.id && op.ID() <= ApplyAny.id }

// IsSetOperator reports whether op's inputs all expose the same columns.
func (op *Op) IsSetOperator() bool { return op.ID() >= UnionAll.id && op.ID() <= ExceptAll.id }

var builtins []*Op

// Operators lists the built-in operators, in the order of their IDs.
func Operators() []*Op { return slices.Clone(builtins) }

// Lookup finds a built-in operator by name, or gives nil.
func Lookup(name string) *Op {
	for _, op := range builtins {
		if op.Name == name {
			return op
		}
	}
	return nil
}

func register(op *Op) *Op {
	op.id = len(builtins)
	builtins = append(builtins, op)
	return op
}

func relational(name string, arity int, doc string, subscripts ...Subscript) *Op {
	return register(&Op{Name: name, Doc: doc, Arity: arity, Subscripts: subscripts})
}

func scalar(name string, arity int, doc string) *Op {
	return register(&Op{Name: name, Doc: doc, Arity: arity, Scalar: true})
}

var (
	onSubscript   = Subscript{"on", Predicate}
	markSubscript = Subscript{"mark", Defines}
	keysSubscript = Subscript{"keys", Reads}
	aggsSubscript = Subscript{"aggs", Items}
)

// The relational operators.
var (
	Global  = relational("table", 0, "A table of the global schema, wherever its rows are.")
	Scan    = relational("scan", 0, "One stored fragment.")
	Values  = relational("values", 0, "Rows written out.", Subscript{"columns", Defines}, Subscript{"tuples", Tuples})
	Empty   = relational("empty", 0, "No rows.", Subscript{"columns", Defines})
	Select  = relational("select", 1, "The rows for which every conjunct is true.", Subscript{"p", Predicate})
	Project = relational("project", 1, "The listed columns and definitions; duplicates stay.", Subscript{"items", Items})

	Join     = relational("join", 2, "The pairs of rows that match.", onSubscript)
	LeftJoin = relational("left_join", 2, "A join, and the unmatched left rows padded with NULL.", onSubscript)
	FullJoin = relational("full_join", 2, "A join, and the unmatched rows of both sides padded with NULL.", onSubscript)
	SemiJoin = relational("semi_join", 2, "The left rows that have a match: EXISTS.", onSubscript)
	AntiJoin = relational("anti_join", 2, "The left rows that have no match: NOT EXISTS.", onSubscript)

	Apply       = relational("apply", 2, "A join whose right input reads the left row: LATERAL.", onSubscript)
	ApplyLeft   = relational("apply_left", 2, "A left join whose right input reads the left row.", onSubscript)
	ApplySemi   = relational("apply_semi", 2, "A semi join whose right input reads the left row.", onSubscript)
	ApplyAnti   = relational("apply_anti", 2, "An anti join whose right input reads the left row.", onSubscript)
	ApplyScalar = relational("apply_scalar", 2, "Adds to each left row one definition over the only right row: NULL if there is none, an error if there are several.", Subscript{"items", Items})
	ApplyExists = relational("apply_exists", 2, "Adds to each left row a mark: whether some right row matches.", markSubscript, onSubscript)
	ApplyAny    = relational("apply_any", 2, "Adds to each left row a mark: true if the test is true for some right row, else NULL if it is NULL for some, else false.", markSubscript, Subscript{"test", Test})

	Distinct     = relational("distinct", 1, "Each row once.")
	Aggregate    = relational("aggregate", 1, "A row for each group; with no keys, exactly one row.", keysSubscript, aggsSubscript)
	GroupingSets = relational("grouping_sets", 1, "An aggregate for each set of keys, the other keys being NULL.", keysSubscript, aggsSubscript, Subscript{"sets", Tuples})
	Window       = relational("window", 1, "Adds window functions to each row.", Subscript{"items", Items})
	Sort         = relational("sort", 1, "The rows in order.", Subscript{"keys", SortKeys})
	Limit        = relational("limit", 1, "At most count rows, after offset rows, in the input's order.", Subscript{"count", Count}, Subscript{"offset", Count})

	UnionAll     = relational("union_all", Variadic, "The rows of all inputs.")
	Intersect    = relational("intersect", 2, "The distinct rows that both inputs have.")
	IntersectAll = relational("intersect_all", 2, "Each row as often as the input that has it least.")
	Except       = relational("except", 2, "The distinct left rows that the right input lacks.")
	ExceptAll    = relational("except_all", 2, "Each left row as often as the left has it more than the right.")
	Divide       = relational("divide", 2, "The distinct values of the left columns that the condition does not read which are paired with every right row.", onSubscript)

	Ship  = relational("ship", 1, "Moves rows to a site, and loses their order.")
	Group = relational("group", 0, "Stands in a search for any of several equivalent trees.", Subscript{"columns", Defines})
)

// The operators of functions that give rows, of WITH, and of statements that lock or write. No standard rule moves one.
var (
	FunctionScan = relational("function_scan", 0, "The rows of some functions side by side, the shorter padded with NULL, and perhaps each row's number.",
		Subscript{"columns", Defines}, Subscript{"calls", Calls}, Subscript{"ordinal", Defines})
	ProjectSet = relational("project_set", 1, "Each row once for each row of some set-returning functions, which go side by side.", Subscript{"items", Items})

	With = relational("with_query", 2, "The rows of the left input, which reads the right one by a name. The right is computed once.",
		Subscript{"name", Defines}, Subscript{"columns", Reads})
	WithScan       = relational("with_scan", 0, "The rows of a WITH query.", Subscript{"columns", Defines}, Subscript{"name", Reads})
	RecursiveUnion = relational("recursive_union", 2, "The left rows, and the new rows that the right input makes of the latest, which it reads by a name, until there are none.",
		Subscript{"name", Defines}, Subscript{"columns", Reads})
	RecursiveUnionAll = relational("recursive_union_all", 2, "The same, where rows that are not new count too.", RecursiveUnion.Subscripts...)

	Lock = relational("lock_rows", 1, "Locks the stored rows that each row is made of: FOR UPDATE.", Subscript{"locks", Locks})

	Insert = write("insert_rows", "INSERT.")
	Update = write("update_rows", "UPDATE.")
	Delete = write("delete_rows", "DELETE.")
	Merge  = write("merge_rows", "MERGE.")
)

func write(name, doc string) *Op {
	return relational(name, 3, doc+" Its inputs are the rows that it acts on, one row of its actions' subqueries, and one of what it returns.",
		Subscript{"columns", Reads}, Subscript{"actions", Tuples})
}

// IsWrite reports whether op changes a table.
func (op *Op) IsWrite() bool { return op.ID() >= Insert.id && op.ID() <= Merge.id }

// IsRecursive reports whether op is one of the two recursive unions.
func (op *Op) IsRecursive() bool { return op == RecursiveUnion || op == RecursiveUnionAll }

// Sorted states an order that its input has already, so that a plan says which order it relies on.
var Sorted = &Op{
	Name: "sorted", Doc: "The input is in this order already.", Arity: 1, Subscripts: Sort.Subscripts,
	Method: &Method{Implements: Sort, Keeps: 0, Probes: -1, Fetches: -1},
}

// The scalar operators.
var (
	Ref   = scalar("column", 0, "A column's value.")
	Const = scalar("constant", 0, "A literal, or NULL.")
	Param = scalar("parameter", 0, "A parameter such as $1.")

	And         = scalar("and", Variadic, "Conjunction.")
	Or          = scalar("or", Variadic, "Disjunction.")
	Not         = scalar("not", 1, "Negation; NULL stays NULL.")
	Eq          = scalar("eq", 2, "a = b")
	Ne          = scalar("ne", 2, "a <> b")
	Lt          = scalar("lt", 2, "a < b")
	Le          = scalar("le", 2, "a <= b")
	Gt          = scalar("gt", 2, "a > b")
	Ge          = scalar("ge", 2, "a >= b")
	NotDistinct = scalar("not_distinct", 2, "a IS NOT DISTINCT FROM b")
	IsNull      = scalar("is_null", 1, "a IS NULL")
	IsTrue      = scalar("is_true", 1, "a IS TRUE")
	In          = scalar("in_list", Variadic, "The first argument IN the list of the others.")
	Like        = scalar("like", 2, "a LIKE b, with backslash as the escape.")
	ILike       = scalar("ilike", 2, "a ILIKE b, with backslash as the escape.")

	Add    = scalar("add", 2, "a + b")
	Sub    = scalar("sub", 2, "a - b")
	Mul    = scalar("mul", 2, "a * b")
	Div    = scalar("div", 2, "a / b; integers divide to an integer.")
	Mod    = scalar("mod", 2, "a % b")
	Neg    = scalar("neg", 1, "-a")
	Concat = scalar("append", 2, "a || b")

	Case     = scalar("case", Variadic, "Pairs of condition and result, then the ELSE result.")
	Coalesce = scalar("coalesce", Variadic, "The first argument that is not NULL.")
	Cast     = scalar("cast", 1, "A conversion to the node's type.")
	Call     = scalar("call", Variadic, "A function, by name.")

	Agg      = scalar("agg", Variadic, "An aggregate or window function, by name. count(*) has no arguments; sort keys at the end order the input.")
	Filtered = scalar("filtered", 2, "An aggregate with its FILTER condition.")
	Over     = scalar("over", 3, "A window function, the tuple that partitions it, and the tuple of sort keys that orders it.")

	As       = scalar("as", 1, "Defines a column.")
	SortKey  = scalar("sort_key", 1, "A direction and a place for NULL.")
	Tuple    = scalar("tuple", Variadic, "A row of VALUES, a grouping set, or a window's keys.")
	IndexRef = scalar("index", Variadic, "An index, by name, over sort keys.")
	Owner    = scalar("owner", Variadic, "The name of the fragment that holds a key's row. It stands in facts only, never in SQL.")

	WholeRow = scalar("whole_row", Variadic, "A row as a value, with named fields.")
	Syntax   = scalar("special_syntax", Variadic, "One of PostgreSQL's rarer constructs, such as a slice, which goes to the site as it is.")
	Locking  = scalar("locking", Variadic, "A clause such as FOR UPDATE, over a system column of each table that it locks.")
)

// IsComparison reports whether op is one of =, <>, <, <=, > and >=.
func (op *Op) IsComparison() bool { return op.id >= Eq.id && op.id <= Ge.id }

// Mirrored gives the comparison that means the same with its arguments swapped.
func (op *Op) Mirrored() *Op { return [...]*Op{Eq, Ne, Gt, Ge, Lt, Le}[op.id-Eq.id] }

// Negated gives the comparison that is true where op is false.
func (op *Op) Negated() *Op { return [...]*Op{Ne, Eq, Ge, Gt, Le, Lt}[op.id-Eq.id] }

// Probes gives the input that a method reaches through an index, or -1.
func (op *Op) Probes() int {
	if op.Method == nil {
		return -1
	}
	return op.Method.Probes
}

// Fetches gives the input that a method reads from another site, or -1.
func (op *Op) Fetches() int {
	if op.Method == nil {
		return -1
	}
	return op.Method.Fetches
}
