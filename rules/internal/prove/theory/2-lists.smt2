; Expressions, and lists of them. A list has any length, and is seen as the set of its members.

(declare-sort Scalar 0)
(declare-sort Type 0)
(declare-sort Text 0)
(declare-const boolean Type)
; That of a NULL which has been given none.
(declare-const unknown Type)
(declare-fun type (Scalar) Type)
; Its operands have types that PostgreSQL accepts.
(declare-fun typed (Scalar) Bool)
(declare-fun volatile (Scalar) Bool)
(declare-fun reads (Scalar) Columns)
(declare-fun value (Scalar Row) Value)
(assert (forall ((x Scalar) (a Row) (b Row)) (! (=> (and (agree (reads x) a b) (or (not (volatile x)) (= (occasion a) (occasion b)))) (= (value x a) (value x b)))
  :pattern ((value x a) (value x b)))))
(define-fun condition ((x Scalar)) Bool (and (typed x) (or (= (type x) boolean) (= (type x) unknown))))

(declare-sort Scalars 0)
(declare-const empty Scalars)
(declare-fun in (Scalar Scalars) Bool)
(declare-fun length (Scalars) Int)
(declare-fun nth (Scalars Int) Scalar)
(assert (forall ((xs Scalars)) (! (and (>= (length xs) 0) (=> (> (length xs) 0) (in (nth xs 0) xs))
  (forall ((x Scalar)) (! (=> (in x xs) (and (> (length xs) 0) (=> (= (length xs) 1) (= x (nth xs 0))))) :pattern ((in x xs)))))
  :pattern ((length xs)))))
(assert (forall ((xs Scalars) (i Int)) (! (=> (and (<= 0 i) (< i (length xs))) (in (nth xs i) xs)) :pattern ((nth xs i)))))
(declare-fun listed (Scalars) Bool)
(assert (forall ((xs Scalars)) (! (listed xs) :pattern ((listed xs)))))
(define-fun sublist ((xs Scalars) (ys Scalars)) Bool (forall ((x Scalar)) (! (=> (in x xs) (in x ys)) :pattern ((in x xs)))))
(declare-fun some_volatile (Scalars) Bool)
(assert (forall ((xs Scalars)) (! (= (some_volatile xs)
  (exists ((x Scalar)) (! (and (in x xs) (volatile x)) :pattern ((in x xs)))))
  :pattern ((some_volatile xs)))))
(declare-fun conditions (Scalars) Bool)
(assert (forall ((xs Scalars)) (! (= (conditions xs)
  (forall ((x Scalar)) (! (=> (in x xs) (condition x)) :pattern ((in x xs)))))
  :pattern ((conditions xs)))))

; Two calls of a volatile function are two expressions, though a rule that compares them finds them equal.
(declare-fun has_equal (Scalar Scalars) Bool)
(assert (forall ((x Scalar) (xs Scalars)) (! (and (=> (in x xs) (has_equal x xs)) (=> (has_equal x xs) (or (in x xs) (and (volatile x) (some_volatile xs)))))
  :pattern ((has_equal x xs)))))

; The columns that some member reads.
(declare-fun all_read (Scalars) Columns)
(assert (forall ((xs Scalars) (x Scalar) (c Column)) (! (=> (and (in x xs) (among c (reads x))) (among c (all_read xs)))
  :pattern ((all_read xs) (in x xs) (among c (reads x))))))

; All members are true of a row.
(declare-fun hold (Scalars Row) Bool)
(assert (forall ((xs Scalars) (a Row)) (! (= (hold xs a) (forall ((x Scalar)) (! (=> (in x xs) (= (value x a) yes)) :pattern ((in x xs)))))
  :pattern ((hold xs a)))))

; An item is a column, or the definition of one. Of several items for a column, item_for gives one.
(declare-fun item (Scalar) Bool)
(declare-fun column (Scalar) Column)
(declare-fun defined (Scalars) Columns)
(declare-fun item_for (Scalars Column) Scalar)
(assert (forall ((xs Scalars) (x Scalar)) (! (=> (and (in x xs) (item x)) (among (column x) (defined xs))) :pattern ((defined xs) (in x xs)))))
(assert (forall ((xs Scalars) (c Column)) (! (=> (among c (defined xs)) (and (in (item_for xs c) xs) (item (item_for xs c)) (= (column (item_for xs c)) c)))
  :pattern ((among c (defined xs))) :pattern ((item_for xs c)))))
(define-fun items ((xs Scalars)) Bool
  (forall ((x Scalar)) (! (=> (in x xs) (and (item x) (= (item_for xs (column x)) x))) :pattern ((in x xs)))))

; No member is there twice.
(declare-fun each_once (Scalars) Bool)

; What a sort and a limit have in their brackets.
(declare-fun sort_key (Scalar) Bool)
(define-fun sort_keys ((xs Scalars)) Bool (forall ((x Scalar)) (! (=> (in x xs) (sort_key x)) :pattern ((in x xs)))))
(declare-fun counts (Scalars) Bool)

; The row that some items make of another, and the one that they make of a group.
(declare-fun computed (Scalars Row) Row)
(assert (forall ((xs Scalars) (a Row) (c Column)) (! (=> (among c (defined xs)) (= (get (computed xs a) c) (value (item_for xs c) a)))
  :pattern ((get (computed xs a) c)))))
(declare-fun aggregated (Scalars Columns Rows Row) Row)
(declare-fun aggregate (Scalar Columns Rows Row) Value)
(assert (forall ((xs Scalars) (s Columns) (b Rows) (e Row) (c Column)) (!
  (=> (among c (defined xs)) (= (get (aggregated xs s b e) c) (aggregate (item_for xs c) s b e)))
  :pattern ((get (aggregated xs s b e) c)))))
; All that is known of an aggregate is that it depends only on what it reads of its group.
(assert (forall ((x Scalar) (s Columns) (t Columns) (a Rows) (b Rows) (e Row) (f Row)) (!
  (=> (and (or (not (volatile x)) (= (occasion e) (occasion f)))
           (forall ((i Id)) (and (= (has a i) (has b i)) (=> (has a i) (agree (reads x) (over s (at a i) e) (over t (at b i) f))))))
      (= (aggregate x s a e) (aggregate x t b f)))
  :pattern ((aggregate x s a e) (aggregate x t b f)))))

(declare-fun reference (Column) Scalar)
(assert (forall ((c Column)) (!
  (and (item (reference c)) (= (column (reference c)) c) (= (reads (reference c)) (only c)) (typed (reference c)) (not (volatile (reference c))))
  :pattern ((reference c)))))
(assert (forall ((c Column) (a Row)) (! (= (value (reference c) a) (get a c)) :pattern ((value (reference c) a)))))
(define-fun only_references ((xs Scalars)) Bool (forall ((x Scalar)) (! (=> (in x xs) (= x (reference (column x)))) :pattern ((in x xs)))))

; The ways to make a list.
(declare-fun references (Columns) Scalars)
(assert (forall ((s Columns)) (! (and (= (defined (references s)) s) (= (all_read (references s)) s) (only_references (references s))) :pattern ((references s)))))

(define-fun empty_list () Bool (and (counts empty) (= (length empty) 0) (= (defined empty) nothing) (= (all_read empty) nothing)))

(declare-fun single (Scalar) Scalars)
(assert (forall ((x Scalar)) (! (and (in x (single x)) (= (length (single x)) 1) (= (nth (single x) 0) x) (= (all_read (single x)) (reads x))) :pattern ((single x)))))

(declare-fun joined (Scalars Scalars) Scalars)
(assert (forall ((xs Scalars) (ys Scalars)) (! (and
  (= (all_read (joined xs ys)) (either (all_read xs) (all_read ys)))
  (forall ((x Scalar)) (! (= (in x (joined xs ys)) (or (in x xs) (in x ys))) :pattern ((in x (joined xs ys))) :pattern ((in x xs)) :pattern ((in x ys)))))
  :pattern ((joined xs ys)))))
(assert (forall ((xs Scalars) (ys Scalars)) (! (= (defined (joined xs ys)) (either (defined xs) (defined ys))) :pattern ((defined (joined xs ys))))))
(assert (forall ((xs Scalars) (ys Scalars)) (! (= (length (joined xs ys)) (+ (length xs) (length ys))) :pattern ((length (joined xs ys))))))

; All but the first.
(declare-fun rest (Scalars) Scalars)
(assert (forall ((xs Scalars)) (! (and (sublist (rest xs) xs)
  (forall ((x Scalar)) (! (=> (in x xs) (or (= x (nth xs 0)) (in x (rest xs)))) :pattern ((in x xs)))))
  :pattern ((rest xs)))))

; A list that has some members of another.
(define-fun part_of ((xs Scalars) (ys Scalars)) Bool (and (sublist xs ys) (within (all_read xs) (all_read ys))))

; This is never assumed in a proof. It only helps to say why one has failed.
(define-fun nothing_varies () Bool (and (forall ((x Scalar)) (! (not (volatile x)) :pattern ((volatile x))))
  (forall ((r Rel)) (! (deterministic r) :pattern ((deterministic r))))))

; What a volatile expression came from, if the rule has only written some definitions into it.
(declare-fun origin (Scalar) Scalar)

; Some member reads each column of all_read. It is a fact like the others, but only questions of shape need it.
(define-fun read_by_members () Bool
  (forall ((xs Scalars) (c Column)) (! (=> (among c (all_read xs)) (exists ((x Scalar)) (and (in x xs) (among c (reads x)))))
    :pattern ((among c (all_read xs))))))
