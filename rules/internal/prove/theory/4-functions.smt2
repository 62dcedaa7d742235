; What the functions of the rule language mean. A name ends in the sorts of the arguments: R for a relation, X for a scalar,
; L for a list, N for a number and B for a boolean. A function that is not here tells nothing.
;
; One that is defined has just that value. One that is declared is cautious: only one of its answers says anything.

; The columns that the matched tree reads from an enclosing query.
(declare-const correlation Columns)

; Columns.
(define-fun columns.R ((r Rel)) Scalars (references (columns r)))
(define-fun columns_read.RL ((r Rel) (xs Scalars)) Scalars (references (both (columns r) (all_read xs))))
(define-fun outer_reads.RR ((r Rel) (l Rel)) Scalars (references (both (columns l) (outer r))))
(define-fun outputs.L ((xs Scalars)) Scalars (references (defined xs)))
(define-fun covers.RX ((r Rel) (x Scalar)) Bool (and (not (volatile x)) (within (reads x) (either (columns r) correlation))))
(define-fun covers.RL ((r Rel) (xs Scalars)) Bool (and (not (some_volatile xs)) (within (all_read xs) (either (columns r) correlation))))
(define-fun owns.RX ((r Rel) (x Scalar)) Bool (and (not (volatile x)) (within (reads x) (columns r))))
(define-fun owns.RL ((r Rel) (xs Scalars)) Bool (and (not (some_volatile xs)) (within (all_read xs) (columns r))))
(define-fun reads.XR ((x Scalar) (r Rel)) Bool (not (apart (reads x) (columns r))))
(define-fun reads.LR ((xs Scalars) (r Rel)) Bool (not (apart (all_read xs) (columns r))))
(define-fun reads.LL ((xs Scalars) (ys Scalars)) Bool (not (apart (all_read xs) (defined ys))))
(define-fun reads.RR ((r Rel) (l Rel)) Bool (not (apart (outer r) (columns l))))
(define-fun reads_only.LL ((xs Scalars) (ys Scalars)) Bool (and (not (some_volatile xs)) (within (all_read xs) (defined ys))))
(define-fun has_unread.RL ((r Rel) (xs Scalars)) Bool (not (within (columns r) (all_read xs))))
(define-fun is_correlated.R ((r Rel)) Bool (not (within (outer r) nothing)))
(define-fun is_correlated.X ((x Scalar)) Bool (not (apart (reads x) correlation)))
(define-fun is_constant.X ((x Scalar)) Bool (and (not (volatile x)) (within (reads x) nothing)))
(define-fun is_volatile.L ((xs Scalars)) Bool (some_volatile xs))
(define-fun is_deterministic.R ((r Rel)) Bool (deterministic r))

; Items for as many different columns as a set has, all within it, are all of it.
(assert (forall ((xs Scalars) (s Columns)) (! (=> (and (items xs) (each_once xs) (= (length xs) (length (references s))) (within (defined xs) s)) (within s (defined xs)))
  :pattern ((each_once xs) (length (references s))))))

(declare-fun padded_columns (Rel) Columns)
(define-fun padded.R ((r Rel)) Scalars (references (both (columns r) (padded_columns r))))

(declare-fun has_one_spelling.L (Scalars) Bool)
(assert (forall ((xs Scalars) (c Column)) (! (=> (and (has_one_spelling.L xs) (among c (defined xs))) (has_one_spelling c))
  :pattern ((has_one_spelling.L xs) (has_one_spelling c)))))

; Lists.
(declare-fun without.LL (Scalars Scalars) Scalars)
(assert (forall ((xs Scalars) (ys Scalars)) (! (and (part_of (without.LL xs ys) xs) (forall ((x Scalar))
  (! (= (in x (without.LL xs ys)) (and (in x xs) (not (has_equal x ys)))) :pattern ((in x (without.LL xs ys))) :pattern ((in x xs)))))
  :pattern ((without.LL xs ys)))))
(declare-fun common.LL (Scalars Scalars) Scalars)
(assert (forall ((xs Scalars) (ys Scalars)) (! (and (part_of (common.LL xs ys) xs) (forall ((x Scalar))
  (! (= (in x (common.LL xs ys)) (and (in x xs) (has_equal x ys))) :pattern ((in x (common.LL xs ys))) :pattern ((in x xs)))))
  :pattern ((common.LL xs ys)))))
(declare-fun unique.L (Scalars) Scalars)
(assert (forall ((xs Scalars)) (! (and (part_of (unique.L xs) xs) (sublist xs (unique.L xs))) :pattern ((unique.L xs)))))
(declare-fun unlinked.L (Scalars) Scalars)
(assert (forall ((xs Scalars)) (! (part_of (unlinked.L xs) xs) :pattern ((unlinked.L xs)))))
(declare-fun items_read.LL (Scalars Scalars) Scalars)
(assert (forall ((xs Scalars) (ys Scalars)) (! (and (part_of (items_read.LL xs ys) xs) (= (defined (items_read.LL xs ys)) (both (defined xs) (all_read ys)))
  (forall ((x Scalar)) (! (= (in x (items_read.LL xs ys)) (and (in x xs) (item x) (among (column x) (all_read ys))))
    :pattern ((in x (items_read.LL xs ys))) :pattern ((in x xs)))))
  :pattern ((items_read.LL xs ys)))))

; Items.
(declare-fun body.X (Scalar) Scalar)
(assert (forall ((x Scalar)) (! (and (made_of_one (body.X x) x) (= (origin (body.X x)) (origin x))) :pattern ((body.X x)))))
(assert (forall ((x Scalar) (r Row)) (! (= (value x r) (converted (value (body.X x) r) (type (body.X x)) (type x))) :pattern ((value (body.X x) r)) :pattern ((body.X x) (value x r)))))
(declare-fun define.XX (Scalar Scalar) Scalar)
(assert (forall ((i Scalar) (x Scalar)) (! (=> (item i)
  (and (item (define.XX i x)) (= (column (define.XX i x)) (column i)) (= (type (define.XX i x)) (type i))
       (made_of_one (define.XX i x) x) (= (origin (define.XX i x)) (origin x))))
  :pattern ((define.XX i x)))))
(assert (forall ((i Scalar) (x Scalar) (r Row)) (! (=> (item i) (= (value (define.XX i x) r) (converted (value x r) (type x) (type i))))
  :pattern ((value (define.XX i x) r)))))

(declare-fun inlined (Scalar Scalars) Scalar)
(assert (forall ((x Scalar) (ds Scalars) (r Row)) (! (= (value (inlined x ds) r) (value x (over (defined ds) (computed ds r) r)))
  :pattern ((value (inlined x ds) r)))))
(assert (forall ((x Scalar) (ds Scalars)) (! (let ((y (inlined x ds))) (and
  (= (type y) (type x)) (= (typed y) (typed x))
  (or (and (= (volatile y) (volatile x)) (= (origin y) (origin x)))
      (and (volatile y) (exists ((c Column)) (and (among c (reads x)) (among c (defined ds)) (volatile (item_for ds c))))))
  (forall ((c Column)) (! (=> (among c (reads y)) (or (and (among c (reads x)) (not (among c (defined ds))))
      (exists ((d Column)) (and (among d (reads x)) (among d (defined ds)) (among c (reads (item_for ds d)))))))
    :pattern ((among c (reads y)))))))
  :pattern ((inlined x ds)))))
(declare-fun inline.LL (Scalars Scalars) Scalars)
(assert (forall ((xs Scalars) (ds Scalars)) (! (and
  (forall ((x Scalar)) (! (=> (in x xs) (in (inlined x ds) (inline.LL xs ds))) :pattern ((in x xs))))
  (forall ((y Scalar)) (! (=> (in y (inline.LL xs ds)) (exists ((x Scalar)) (and (in x xs) (= y (inlined x ds))))) :pattern ((in y (inline.LL xs ds))))))
  :pattern ((inline.LL xs ds)))))
(assert (forall ((x Scalar) (ds Scalars)) (! (= (inline.LL (single x) ds) (single (inlined x ds))) :pattern ((inline.LL (single x) ds)))))

; Taking an expression apart.
(declare-fun args.X (Scalar) Scalars)
(define-fun first ((x Scalar)) Scalar (nth (args.X x) 0))
(define-fun second ((x Scalar)) Scalar (nth (args.X x) 1))
(define-fun is_unary ((x Scalar) (y Scalar)) Bool (and (= x y) (= (length (args.X x)) 1)))
(define-fun is_binary ((x Scalar) (y Scalar)) Bool (and (= x y) (= (length (args.X x)) 2)))
(declare-fun is.column.X (Scalar) Bool)
(assert (forall ((x Scalar)) (! (=> (is.column.X x) (and (= x (reference (column x))) (not (fails x)))) :pattern ((is.column.X x)))))
(declare-fun is.constant.X (Scalar) Bool)
(assert (forall ((x Scalar)) (! (=> (is.constant.X x) (leaf x (type x))) :pattern ((is.constant.X x)))))
(declare-fun is.as.X (Scalar) Bool)
(assert (forall ((x Scalar)) (! (= (item x) (or (is.as.X x) (is.column.X x))) :pattern ((is.as.X x)))))
(declare-fun is.not.X (Scalar) Bool)
(assert (forall ((x Scalar)) (! (=> (is.not.X x) (is_unary x (Not (first x)))) :pattern ((is.not.X x)))))
(declare-fun is.is_null.X (Scalar) Bool)
(assert (forall ((x Scalar)) (! (=> (is.is_null.X x) (is_unary x (IsNull (first x)))) :pattern ((is.is_null.X x)))))
(declare-fun is.eq.X (Scalar) Bool)
(assert (forall ((x Scalar)) (! (=> (is.eq.X x) (is_binary x (Eq (first x) (second x)))) :pattern ((is.eq.X x)))))
(declare-fun is.and.X (Scalar) Bool)
(assert (forall ((x Scalar)) (! (=> (is.and.X x) (and (= x (And (args.X x))) (> (length (args.X x)) 1))) :pattern ((is.and.X x)))))
(declare-fun is.or.X (Scalar) Bool)
(assert (forall ((x Scalar)) (! (=> (is.or.X x) (and (= x (Or (args.X x))) (> (length (args.X x)) 1))) :pattern ((is.or.X x)))))

(define-fun stands_for ((y Scalar) (x Scalar)) Bool (and
  (= (type y) (type x)) (=> (typed x) (typed y)) (=> (fails y) (fails x)) (=> (must_fail y) (must_fail x)) (=> (volatile y) (volatile x)) (within (reads y) (reads x))
  (forall ((r Row)) (! (= (value y r) (value x r)) :pattern ((value y r)) :pattern ((value x r))))))
(declare-fun conjuncts.X (Scalar) Scalars)
(assert (forall ((x Scalar)) (! (=> (and (typed x) (= (type x) boolean)) (and (stands_for (And (conjuncts.X x)) x) (conditions (conjuncts.X x)))) :pattern ((conjuncts.X x)))))

; Other forms of an expression.
(declare-fun fold.X (Scalar) Scalar)
(assert (forall ((x Scalar)) (! (stands_for (fold.X x) x) :pattern ((fold.X x)))))
(declare-fun fold_all.X (Scalar) Scalar)
(assert (forall ((x Scalar)) (! (stands_for (fold_all.X x) x) :pattern ((fold_all.X x)))))
(declare-fun cnf.XN (Scalar Real) Scalar)
(assert (forall ((x Scalar) (n Real)) (! (stands_for (cnf.XN x n) x) :pattern ((cnf.XN x n)))))
(declare-fun dnf.XN (Scalar Real) Scalar)
(assert (forall ((x Scalar) (n Real)) (! (stands_for (dnf.XN x n) x) :pattern ((dnf.XN x n)))))

; Literals and types. A function with a predicate NAME.given has no result where that is false, and then its rule does not fire.
(declare-fun name_of (Type) Text)
(declare-const |"boolean"| Text)
(declare-const |"smallint"| Text)
(declare-const |"integer"| Text)
(declare-const |"bigint"| Text)
(declare-const |"numeric"| Text)
(assert (forall ((t Type)) (! (and (= (= (name_of t) |"boolean"|) (= t boolean)) (= (= (name_of t) |"smallint"|) (= t smallint))
  (= (= (name_of t) |"integer"|) (= t integer)) (= (= (name_of t) |"bigint"|) (= t bigint)) (= (= (name_of t) |"numeric"|) (= t numeric)))
  :pattern ((name_of t)))))
(define-fun type.X ((x Scalar)) Text (name_of (type x)))
(declare-fun is_literal.X (Scalar) Bool)
(assert (forall ((x Scalar)) (! (=> (is_literal.X x) (and (leaf x (type x)) (not (= (value x here) null)))) :pattern ((is_literal.X x)))))
(declare-fun value.X (Scalar) Real)
(declare-fun value.X.given (Scalar) Bool)
; Rules count in floating point, which holds only the smaller integers exactly.
(assert (forall ((x Scalar)) (! (=> (value.X.given x) (and (is_literal.X x)
  (=> (or (= (type x) smallint) (= (type x) integer) (and (= (type x) bigint) (< (- 9000000000000000.0) (value.X x)) (< (value.X x) 9000000000000000.0)))
      (= (amount (value x here)) (value.X x)))))
  :pattern ((value.X.given x)))))
(define-fun sql.bool.B ((b Bool)) Scalar (Literal boolean (truth b)))
(define-fun sql.null. () Scalar (Literal unknown null))

; What is known of conditions.
(declare-fun satisfiable.L (Scalars) Bool)
(assert (forall ((xs Scalars) (ys Scalars) (r Row)) (! (=> (hold xs r) (satisfiable.L xs)) :pattern ((satisfiable.L xs) (hold ys r)))))
(declare-fun implies.LX (Scalars Scalar) Bool)
(assert (forall ((xs Scalars) (x Scalar) (r Row)) (! (=> (and (implies.LX xs x) (hold xs r)) (= (value x r) yes)) :pattern ((implies.LX xs x) (value x r)))))

(define-fun follows ((ys Scalars) (xs Scalars)) Bool (and (conditions ys) (not (some_volatile ys)) (within (all_read ys) (all_read xs))
  (forall ((zs Scalars) (r Row)) (! (=> (hold xs r) (hold ys r)) :pattern ((hold zs r))))))
(declare-fun carried_over.L (Scalars) Scalars)
(assert (forall ((xs Scalars)) (! (follows (carried_over.L xs) xs) :pattern ((carried_over.L xs)))))
(declare-fun missing_equalities.L (Scalars) Scalars)
(assert (forall ((xs Scalars)) (! (follows (missing_equalities.L xs) xs) :pattern ((missing_equalities.L xs)))))

(declare-fun rejects (Scalars Columns) Bool)
(assert (forall ((xs Scalars) (s Columns) (r Row)) (! (=> (and (rejects xs s) (all_null s r)) (not (hold xs r))) :pattern ((rejects xs s) (hold xs r)))))
(define-fun rejects_nulls.LR ((xs Scalars) (r Rel)) Bool (rejects xs (columns r)))
(define-fun rejects_nulls.LL ((xs Scalars) (ys Scalars)) Bool (rejects xs (all_read ys)))
(declare-fun null_with (Scalar Columns) Bool)
(assert (forall ((x Scalar) (s Columns) (r Row)) (! (=> (and (null_with x s) (all_null s r)) (= (value x r) null)) :pattern ((null_with x s) (value x r)))))
(define-fun keeps_nulls.XR ((x Scalar) (r Rel)) Bool (null_with x (columns r)))

(declare-fun respects_equality.X (Scalar) Bool)
(assert (forall ((x Scalar) (a Row) (b Row)) (! (=> (and (respects_equality.X x) (not (volatile x)) (alike (reads x) a b)) (= (canonical (value x a)) (canonical (value x b))))
  :pattern ((respects_equality.X x) (value x a) (value x b)))))

(declare-fun equality (Scalar Columns Columns) Bool)
(define-fun is_equi.XRR ((x Scalar) (l Rel) (r Rel)) Bool
  (and (equality x (columns l) (columns r)) (not (volatile x)) (within (reads x) (either (columns l) (columns r)))))

; Rows that meet the conditions, and agree on the other columns that those read, are alike in the pinned ones.
(declare-fun pinned (Columns Scalars) Columns)
(assert (forall ((s Columns) (xs Scalars)) (! (within (pinned s xs) (both s (all_read xs))) :pattern ((pinned s xs)))))
(assert (forall ((s Columns) (xs Scalars) (a Row) (b Row)) (!
  (=> (and (hold xs a) (hold xs b) (agree (less (all_read xs) s) a b)) (alike (pinned s xs) a b))
  :pattern ((pinned s xs) (hold xs a) (hold xs b)))))
(define-fun pinned.RL ((r Rel) (xs Scalars)) Scalars (references (pinned (columns r) xs)))

; What is known of a relation's rows.
(declare-fun never_null.X (Scalar) Bool)
(assert (forall ((x Scalar)) (! (=> (never_null.X x) (not (= (value x here) null))) :pattern ((never_null.X x)))))
(declare-fun never_null.RX (Rel Scalar) Bool)
(assert (forall ((r Rel) (x Scalar) (e Row) (i Id)) (! (=> (and (never_null.RX r x) (has (rows_of r e) i)) (not (= (value x (scope r e i)) null)))
  :pattern ((never_null.RX r x) (met r e i)))))

(declare-fun facts.R (Rel) Scalars)
(assert (forall ((r Rel)) (! (and (conditions (facts.R r)) (not (some_volatile (facts.R r))) (within (all_read (facts.R r)) (either (columns r) (outer r))))
  :pattern ((facts.R r)))))
(assert (forall ((r Rel) (e Row) (i Id)) (! (=> (has (rows_of r e) i) (hold (facts.R r) (scope r e i))) :pattern ((facts.R r) (met r e i)))))

(define-fun keyed ((r Rel) (s Columns)) Bool (forall ((e Row) (i Id) (j Id))
  (! (=> (and (has (rows_of r e) i) (has (rows_of r e) j) (alike s (at (rows_of r e) i) (at (rows_of r e) j))) (= i j)) :pattern ((met r e i) (met r e j)))))
(declare-fun is_key.RL (Rel Scalars) Bool)
(assert (forall ((r Rel) (xs Scalars)) (! (=> (is_key.RL r xs) (keyed r (both (columns r) (defined xs)))) :pattern ((is_key.RL r xs)))))
(declare-fun is.distinct.R (Rel) Bool)
(assert (forall ((r Rel)) (! (=> (is.distinct.R r) (keyed r (columns r))) :pattern ((is.distinct.R r)))))
(declare-fun is.empty.R (Rel) Bool)
(assert (forall ((r Rel) (e Row) (i Id)) (! (=> (is.empty.R r) (not (has (rows_of r e) i))) :pattern ((is.empty.R r) (met r e i)))))

(define-fun paired ((l Rel) (r Rel) (e Row) (i Id) (j Id)) Row (over (columns l) (at (rows_of l e) i) (scope r e j)))
(declare-fun references.RRL (Rel Rel Scalars) Bool)
(declare-fun parent (Rel Rel Scalars Row Id) Id)
(assert (forall ((l Rel) (r Rel) (on Scalars) (e Row) (i Id)) (! (=> (and (references.RRL l r on) (has (rows_of l e) i))
  (let ((has_key (none_null (both (columns l) (all_read on)) (at (rows_of l e) i))) (p (parent l r on e i))) (and
    (not (some_volatile on))
    (=> has_key (and (has (rows_of r e) p) (hold on (paired l r e i p))))
    (forall ((j Id)) (! (=> (and (has (rows_of r e) j) (hold on (paired l r e i j))) (and has_key (= j p))) :pattern ((met r e j)))))))
  :pattern ((references.RRL l r on) (met l e i)))))

; A function of a list of relations is stated for one of them, or for each two.
; disjoint_on(parts, xs) is true only if this holds of each two parts.
(declare-fun disjoint_on.RRL (Rel Rel Scalars) Bool)
(assert (forall ((l Rel) (r Rel) (xs Scalars) (e Row) (i Id) (j Id)) (!
  (=> (and (disjoint_on.RRL l r xs) (has (rows_of l e) i) (has (rows_of r e) j)) (not (alike (both (columns l) (defined xs)) (at (rows_of l e) i) (at (rows_of r e) j))))
  :pattern ((disjoint_on.RRL l r xs) (met l e i) (met r e j)))))
; matching(parts, r, on) has the parts of which this holds.
(declare-fun matching.RRL (Rel Rel Scalars) Bool)
(assert (forall ((l Rel) (r Rel) (on Scalars) (e Row) (i Id) (j Id) (a Row)) (!
  (=> (and (has (rows_of l e) i) (has (rows_of r e) j) (hold on a) (agree (all_read on) a (paired l r e i j))) (matching.RRL l r on))
  :pattern ((matching.RRL l r on) (met l e i) (met r e j) (hold on a)))))

; Each column of a set has its reference in the list. Only a rule that goes through such a list needs that.
(define-fun listed_columns () Bool
  (forall ((s Columns) (c Column)) (! (=> (among c s) (in (reference c) (references s))) :pattern ((references s) (among c s)))))
