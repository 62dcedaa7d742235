; Values, columns, rows and bags.
;
; A :pattern only tells the solver when to use an axiom. It has no bearing on what the axiom says.

(declare-datatypes ((Value 0)) ((
  (null) (truth (truth.of Bool)) (whole (whole.of Int)) (decimal (decimal.of Real) (scale Int)) (other (other.of Int)))))
(define-fun yes () Value (truth true))
(define-fun no () Value (truth false))

; Equal values, such as 1.0 and 1.00, have one canonical value.
(declare-fun canonical (Value) Value)
(assert (forall ((v Value)) (! (and (= (= (canonical v) null) (= v null)) (= (= (canonical v) yes) (= v yes)) (= (= (canonical v) no) (= v no)))
  :pattern ((canonical v)))))

; Sets of columns, of any size.
(declare-sort Column 0)
(declare-sort Columns 0)
(declare-fun among (Column Columns) Bool)
(declare-const nothing Columns)
(declare-fun only (Column) Columns)
(declare-fun either (Columns Columns) Columns)
(declare-fun both (Columns Columns) Columns)
(declare-fun less (Columns Columns) Columns)
(assert (forall ((c Column)) (! (not (among c nothing)) :pattern ((among c nothing)))))
(assert (forall ((c Column) (d Column)) (! (= (among c (only d)) (= c d)) :pattern ((among c (only d))))))
(assert (forall ((c Column)) (! (among c (only c)) :pattern ((only c)))))
(assert (forall ((c Column) (s Columns) (t Columns)) (! (= (among c (either s t)) (or (among c s) (among c t)))
  :pattern ((among c (either s t))) :pattern ((among c s) (either s t)) :pattern ((among c t) (either s t)))))
(assert (forall ((c Column) (s Columns) (t Columns)) (! (= (among c (both s t)) (and (among c s) (among c t)))
  :pattern ((among c (both s t))) :pattern ((among c s) (both s t)))))
(assert (forall ((c Column) (s Columns) (t Columns)) (! (= (among c (less s t)) (and (among c s) (not (among c t))))
  :pattern ((among c (less s t))) :pattern ((among c s) (less s t)))))
(declare-fun within (Columns Columns) Bool)
(assert (forall ((s Columns) (t Columns)) (! (= (within s t)
  (forall ((c Column)) (! (=> (among c s) (among c t)) :pattern ((among c s)) :pattern ((among c t)))))
  :pattern ((within s t)))))
(declare-fun apart (Columns Columns) Bool)
(assert (forall ((s Columns) (t Columns)) (! (= (apart s t)
  (forall ((c Column)) (! (not (and (among c s) (among c t))) :pattern ((among c s)) :pattern ((among c t)))))
  :pattern ((apart s t)))))

; A row gives a value to every column. Only those of its relation matter.
(declare-sort Row 0)
(declare-fun get (Row Column) Value)
(declare-fun filled (Value) Row)
(assert (forall ((v Value) (c Column)) (! (= (get (filled v) c) v) :pattern ((get (filled v) c)))))
; The first row for some columns, and the second for the others.
(declare-fun over (Columns Row Row) Row)
(assert (forall ((s Columns) (a Row) (b Row) (c Column)) (! (ite (among c s) (= (get (over s a b) c) (get a c)) (= (get (over s a b) c) (get b c)))
  :pattern ((get (over s a b) c)))))

; A volatile expression may have another value on each occasion. An occasion is some rows of the leaves, and is numbered by the
; sum of their weights. Nothing is known of those, so no two occasions can be shown to be the same.
(declare-fun occasion (Row) Int)
(declare-fun during (Int Row) Row)
(assert (forall ((n Int) (a Row)) (! (= (occasion (during n a)) (+ n (occasion a))) :pattern ((during n a)))))
(assert (forall ((n Int) (a Row) (c Column)) (! (= (get (during n a) c) (get a c)) :pattern ((get (during n a) c)))))
(assert (forall ((s Columns) (a Row) (b Row)) (! (= (occasion (over s a b)) (occasion b)) :pattern ((occasion (over s a b))))))

; Rows agree if they have the same values, and are alike if DISTINCT takes them for one.
(declare-fun has_one_spelling (Column) Bool)
(define-fun agree ((s Columns) (a Row) (b Row)) Bool
  (forall ((c Column)) (! (=> (among c s) (= (get a c) (get b c))) :pattern ((get a c)) :pattern ((get b c)))))
(declare-fun alike (Columns Row Row) Bool)
(assert (forall ((s Columns) (a Row) (b Row)) (! (= (alike s a b)
  (forall ((c Column)) (! (=> (among c s) (or (= (get a c) (get b c)) (and (not (has_one_spelling c)) (= (canonical (get a c)) (canonical (get b c))))))
    :pattern ((among c s)))))
  :pattern ((alike s a b)))))
(define-fun all_null ((s Columns) (a Row)) Bool
  (forall ((c Column)) (! (=> (among c s) (= (get a c) null)) :pattern ((get a c)))))
(declare-fun none_null (Columns Row) Bool)
(assert (forall ((s Columns) (a Row)) (! (= (none_null s a)
  (forall ((c Column)) (! (=> (among c s) (not (= (get a c) null))) :pattern ((get a c)) :pattern ((among c s)))))
  :pattern ((none_null s a)))))

; A bag is a set of identities, of any size, each with a row. Duplicates are identities whose rows agree.
(declare-datatypes ((Id 0)) (((stored (stored.of Int)) (unit) (pair (pair.first Id) (pair.second Id)) (tagged (tagged.by Int) (tagged.of Id)))))
(declare-sort Rows 0)
(declare-fun has (Rows Id) Bool)
(declare-fun at (Rows Id) Row)

; A relation is a bag for each row of the enclosing query, and depends only on the columns that it reads from there.
(declare-sort Rel 0)
(declare-fun columns (Rel) Columns)
(declare-fun outer (Rel) Columns)
(declare-fun order (Rel) Columns)
(declare-fun deterministic (Rel) Bool)
(declare-fun evaluated_once (Rel) Bool)
(declare-fun weight (Int Id) Int)
(declare-fun rows_of (Rel Row) Rows)
(assert (forall ((r Rel) (a Row) (b Row)) (! (=> (and (agree (outer r) a b) (or (deterministic r) (evaluated_once r) (= (occasion a) (occasion b)))) (= (rows_of r a) (rows_of r b)))
  :pattern ((rows_of r a) (rows_of r b)))))
(define-fun scope ((r Rel) (e Row) (i Id)) Row (over (columns r) (at (rows_of r e) i) e))

; These three are always true. They stand in patterns, to say which identities and enclosing rows are worth trying.
(declare-fun tried (Rel Id) Bool)
(declare-fun met (Rel Row Id) Bool)
(declare-fun enclosing (Row) Bool)
(assert (forall ((r Rel) (e Row) (i Id)) (! (and (tried r i) (met r e i)) :pattern ((has (rows_of r e) i)))))
(assert (forall ((r Rel) (e Row)) (! (enclosing e) :pattern ((rows_of r e)))))

; Rows that are alike in some columns are a group, and any one of them is its leader.
(declare-fun leader (Columns Rows Id) Id)
(assert (forall ((s Columns) (b Rows) (i Id)) (! (=> (has b i)
  (and (has b (leader s b i)) (alike s (at b i) (at b (leader s b i))) (= (leader s b (leader s b i)) (leader s b i))))
  :pattern ((leader s b i)))))
(assert (forall ((s Columns) (b Rows) (i Id) (j Id)) (! (=> (and (has b i) (has b j) (alike s (at b i) (at b j))) (= (leader s b i) (leader s b j)))
  :pattern ((leader s b i) (leader s b j)))))
(declare-fun group (Columns Rows Id) Rows)
(assert (forall ((s Columns) (b Rows) (i Id) (j Id)) (!
  (and (= (has (group s b i) j) (and (has b j) (alike s (at b i) (at b j)))) (= (at (group s b i) j) (at b j)))
  :pattern ((has (group s b i) j)))))
