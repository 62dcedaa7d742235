; The scalar operators. Logic has three values. Arithmetic is known for integers and decimals, and for no other type.

(declare-const smallint Type)
(declare-const integer Type)
(declare-const bigint Type)
(declare-const numeric Type)
(assert (distinct boolean smallint integer bigint numeric unknown))
(define-fun is_whole ((t Type)) Bool (or (= t smallint) (= t integer) (= t bigint)))
(define-fun is_exact ((t Type)) Bool (or (is_whole t) (= t numeric)))
(define-fun wider ((s Type) (t Type)) Type
  (ite (or (= s numeric) (= t numeric)) numeric (ite (or (= s bigint) (= t bigint)) bigint (ite (or (= s integer) (= t integer)) integer smallint))))
(define-fun in_range ((n Int) (t Type)) Bool
  (ite (= t smallint) (and (<= (- 32768) n) (<= n 32767))
  (ite (= t integer) (and (<= (- 2147483648) n) (<= n 2147483647)) (and (<= (- 9223372036854775808) n) (<= n 9223372036854775807)))))
(define-fun of_type ((v Value) (t Type)) Bool (or (= v null) (and
  (not (= t unknown))
  (=> (= t boolean) ((_ is truth) v))
  (=> (is_whole t) (and ((_ is whole) v) (in_range (whole.of v) t)))
  (=> (= t numeric) (and ((_ is decimal) v) (>= (scale v) 0))))))
(define-fun amount ((v Value)) Real (ite ((_ is whole) v) (to_real (whole.of v)) (decimal.of v)))
(define-fun digits ((v Value)) Int (ite ((_ is whole) v) 0 (scale v)))

; A rule about an expression is proved for one row, of which nothing is known. A database may evaluate the arguments of AND and
; OR in any order, and stop at one that decides. So fails says that some order raises an error there, and must_fail that all do.
(declare-const here Row)
(declare-fun fails (Scalar) Bool)
(declare-fun must_fail (Scalar) Bool)
(assert (forall ((x Scalar)) (! (=> (must_fail x) (fails x)) :pattern ((must_fail x)))))
(define-fun fails_with ((x Scalar) (a Scalar) (b Scalar) (itself Bool)) Bool
  (and (= (fails x) (or (fails a) (fails b) itself)) (= (must_fail x) (or (must_fail a) (must_fail b) itself))))
(define-fun conforms ((x Scalar)) Bool (of_type (value x here) (type x)))

(define-fun leaf ((x Scalar) (t Type)) Bool (and (= (type x) t) (typed x) (= (reads x) nothing) (not (volatile x)) (not (fails x))))
(define-fun made_of_one ((x Scalar) (a Scalar)) Bool (and (= (reads x) (reads a)) (= (volatile x) (volatile a))))
(define-fun made_of_two ((x Scalar) (a Scalar) (b Scalar)) Bool
  (and (= (reads x) (either (reads a) (reads b))) (= (volatile x) (or (volatile a) (volatile b)))))
(define-fun some_fails ((xs Scalars)) Bool (exists ((x Scalar)) (! (and (in x xs) (fails x)) :pattern ((in x xs)))))

(declare-fun Literal (Type Value) Scalar)
(assert (forall ((t Type) (v Value)) (! (leaf (Literal t v) t) :pattern ((Literal t v)))))
(assert (forall ((t Type) (v Value) (a Row)) (! (= (value (Literal t v) a) v) :pattern ((value (Literal t v) a)))))

; Logic.
(define-fun negated ((v Value)) Value (ite (= v yes) no (ite (= v no) yes null)))
(declare-fun Not (Scalar) Scalar)
(assert (forall ((a Scalar)) (! (and (made_of_one (Not a) a) (= (type (Not a)) boolean) (= (typed (Not a)) (condition a)) (fails_with (Not a) a a false)) :pattern ((Not a)))))
(assert (forall ((a Scalar) (r Row)) (! (= (value (Not a) r) (negated (value a r))) :pattern ((value (Not a) r)))))

(declare-fun IsTrue (Scalar) Scalar)
(assert (forall ((a Scalar)) (! (and (made_of_one (IsTrue a) a) (= (type (IsTrue a)) boolean) (= (typed (IsTrue a)) (condition a)) (fails_with (IsTrue a) a a false)) :pattern ((IsTrue a)))))
(assert (forall ((a Scalar) (r Row)) (! (= (value (IsTrue a) r) (truth (= (value a r) yes))) :pattern ((value (IsTrue a) r)))))

(declare-fun IsNull (Scalar) Scalar)
(assert (forall ((a Scalar)) (! (and (made_of_one (IsNull a) a) (= (type (IsNull a)) boolean) (= (typed (IsNull a)) (typed a)) (fails_with (IsNull a) a a false)) :pattern ((IsNull a)))))
(assert (forall ((a Scalar) (r Row)) (! (= (value (IsNull a) r) (truth (= (value a r) null))) :pattern ((value (IsNull a) r)))))

(define-fun some_must_fail ((xs Scalars)) Bool (exists ((x Scalar)) (! (and (in x xs) (must_fail x)) :pattern ((in x xs)))))
(define-fun connective ((x Scalar) (xs Scalars) (decisive Value)) Bool (and
  (= (must_fail x) (and (some_must_fail xs) (forall ((a Scalar)) (! (=> (in a xs) (or (must_fail a) (not (= (value a here) decisive)))) :pattern ((in a xs))))))
  (= (type x) boolean) (= (reads x) (all_read xs)) (= (volatile x) (some_volatile xs)) (= (fails x) (some_fails xs))
  (= (typed x) (forall ((a Scalar)) (! (=> (in a xs) (condition a)) :pattern ((in a xs)))))))
(define-fun decided ((v Value) (xs Scalars) (r Row) (by_one Value) (by_all Value)) Bool (and
  (or (= v null) (= v yes) (= v no))
  (= (= v by_one) (exists ((a Scalar)) (! (and (in a xs) (= (value a r) by_one)) :pattern ((in a xs)))))
  (= (= v by_all) (forall ((a Scalar)) (! (=> (in a xs) (= (value a r) by_all)) :pattern ((in a xs)))))))
(declare-fun And (Scalars) Scalar)
(declare-fun Or (Scalars) Scalar)
(assert (forall ((xs Scalars)) (! (connective (And xs) xs no) :pattern ((And xs)))))
(assert (forall ((xs Scalars)) (! (connective (Or xs) xs yes) :pattern ((Or xs)))))
(assert (forall ((xs Scalars) (r Row)) (! (decided (value (And xs) r) xs r no yes) :pattern ((value (And xs) r)))))
(assert (forall ((xs Scalars) (r Row)) (! (decided (value (Or xs) r) xs r yes no) :pattern ((value (Or xs) r)))))

(assert (forall ((xs Scalars) (ys Scalars) (r Row)) (! (= (hold xs r) (= (value (And xs) r) yes)) :pattern ((And xs) (hold ys r)))))

; Comparisons. Of other types it is known only that one value is below, equal to or above another, and is equal to itself.
(declare-fun comparable (Type Type) Bool)
(declare-fun is_below (Type Type Value Value) Bool)
; How a value of any type compares with an exact number depends on that number's amount alone.
(declare-fun below_amount (Type Value Real) Bool)
(declare-fun above_amount (Type Value Real) Bool)
(define-fun smaller ((v Value) (w Value)) Bool
  (ite (and ((_ is whole) v) ((_ is whole) w)) (< (whole.of v) (whole.of w)) (< (amount v) (amount w))))
(assert (forall ((s Type) (t Type)) (! (and (= (comparable s t) (comparable t s))
  (=> (or (and (is_exact s) (is_exact t)) (and (= s boolean) (= t boolean))) (comparable s t))
  (=> (and (comparable s t) (is_exact t)) (comparable s integer))
  (=> (and (comparable s t) (= s boolean)) (or (= t boolean) (= t unknown))))
  :pattern ((comparable s t)))))
(assert (forall ((s Type) (t Type) (v Value) (w Value)) (! (and
  (not (and (is_below s t v w) (is_below t s w v)))
  (=> (and (is_exact s) (is_exact t)) (= (is_below s t v w) (smaller v w)))
  (=> (and (not (is_exact s)) (is_exact t)) (and (= (is_below s t v w) (below_amount s v (amount w))) (= (is_below t s w v) (above_amount s v (amount w)))))
  (=> (and (= s boolean) (= t boolean)) (= (is_below s t v w) (and (= v no) (= w yes)))))
  :pattern ((is_below s t v w)))))
(define-fun compares ((x Scalar) (a Scalar) (b Scalar)) Bool (and (made_of_two x a b) (= (type x) boolean) (fails_with x a b false)
  (= (typed x) (and (typed a) (typed b) (comparable (type a) (type b))))))
; The three say whether it holds if a is below b, equal to it, and above it.
(declare-fun Compare (Bool Bool Bool Scalar Scalar) Scalar)
(define-fun compared ((below Bool) (equal Bool) (above Bool) (a Scalar) (b Scalar) (r Row)) Value
  (let ((v (value a r)) (w (value b r))) (ite (or (= v null) (= w null)) null
    (truth (ite (is_below (type a) (type b) v w) below (ite (is_below (type b) (type a) w v) above equal))))))
(assert (forall ((l Bool) (e Bool) (g Bool) (a Scalar) (b Scalar)) (! (compares (Compare l e g a b) a b) :pattern ((Compare l e g a b)))))
(assert (forall ((l Bool) (e Bool) (g Bool) (a Scalar) (b Scalar) (r Row)) (! (= (value (Compare l e g a b) r) (compared l e g a b r))
  :pattern ((value (Compare l e g a b) r)))))
(define-fun Eq ((a Scalar) (b Scalar)) Scalar (Compare false true false a b))
(define-fun Ne ((a Scalar) (b Scalar)) Scalar (Compare true false true a b))
(define-fun Lt ((a Scalar) (b Scalar)) Scalar (Compare true false false a b))
(define-fun Le ((a Scalar) (b Scalar)) Scalar (Compare true true false a b))
(define-fun Gt ((a Scalar) (b Scalar)) Scalar (Compare false false true a b))
(define-fun Ge ((a Scalar) (b Scalar)) Scalar (Compare false true true a b))

(declare-fun NotDistinct (Scalar Scalar) Scalar)
(assert (forall ((a Scalar) (b Scalar)) (! (compares (NotDistinct a b) a b) :pattern ((NotDistinct a b)))))
(assert (forall ((a Scalar) (b Scalar) (r Row)) (! (= (value (NotDistinct a b) r)
  (truth (or (and (= (value a r) null) (= (value b r) null)) (= (value (Eq a b) r) yes))))
  :pattern ((value (NotDistinct a b) r)))))

; IN converts its list to one type first, so it is a chain of equalities only if that changes no value.
(declare-fun InList (Scalar Scalars) Scalar)
(assert (forall ((a Scalar) (xs Scalars)) (! (let ((x (InList a xs))) (and
  (= (type x) boolean) (= (reads x) (either (reads a) (all_read xs))) (= (volatile x) (or (volatile a) (some_volatile xs)))
  (= (fails x) (or (fails a) (some_fails xs)))
  (= (must_fail x) (or (must_fail a) (and (some_must_fail xs)
    (forall ((b Scalar)) (! (=> (in b xs) (or (must_fail b) (not (= (value (Eq a b) here) yes)))) :pattern ((in b xs)))))))
  (= (typed x) (and (> (length xs) 0) (forall ((b Scalar)) (! (=> (in b xs) (typed (Eq a b))) :pattern ((in b xs))))))))
  :pattern ((InList a xs)))))
(assert (forall ((a Scalar) (xs Scalars) (r Row)) (! (let ((v (value (InList a xs) r))) (=>
  (forall ((b Scalar)) (! (=> (in b xs) (or (= (type b) (type (nth xs 0))) (and (is_exact (type a)) (is_exact (type b)) (is_exact (type (nth xs 0)))))) :pattern ((in b xs))))
  (and (or (= v null) (= v yes) (= v no))
       (= (= v yes) (exists ((b Scalar)) (! (and (in b xs) (= (value (Eq a b) r) yes)) :pattern ((in b xs)))))
       (= (= v no) (forall ((b Scalar)) (! (=> (in b xs) (= (value (Eq a b) r) no)) :pattern ((in b xs))))))))
  :pattern ((value (InList a xs) r)))))

; Conversions.
(declare-fun converts (Type Type) Bool)
(declare-fun converted (Value Type Type) Value)
(declare-fun overflows (Value Type Type) Bool)
(assert (forall ((s Type) (t Type)) (! (=> (or (= s t) (= s unknown) (and (is_exact s) (is_exact t))) (converts s t)) :pattern ((converts s t)))))
(assert (forall ((v Value) (s Type) (t Type)) (! (and
  (=> (or (= s t) (= v null)) (and (= (converted v s t) v) (not (overflows v s t))))
  (=> (and (not (= v null)) (not (= s t)) (is_whole s) (is_whole t)) (and (= (converted v s t) v) (= (overflows v s t) (not (in_range (whole.of v) t)))))
  (=> (and (not (= v null)) (is_whole s) (= t numeric)) (and (= (converted v s t) (decimal (amount v) 0)) (not (overflows v s t)))))
  :pattern ((converted v s t)) :pattern ((overflows v s t)))))
(declare-fun Cast (Scalar Type) Scalar)
(assert (forall ((a Scalar) (t Type)) (! (and (made_of_one (Cast a t) a) (= (type (Cast a t)) t) (= (typed (Cast a t)) (and (typed a) (converts (type a) t)))
  (fails_with (Cast a t) a a (overflows (value a here) (type a) t)))
  :pattern ((Cast a t)))))
(assert (forall ((a Scalar) (t Type) (r Row)) (! (= (value (Cast a t) r) (converted (value a r) (type a) t)) :pattern ((value (Cast a t) r)))))

; The type that the arms of a CASE are converted to.
(declare-fun common (Type Type) Type)
(assert (forall ((s Type) (t Type)) (! (and
  (=> (or (= s t) (= t unknown)) (= (common s t) s)) (=> (= s unknown) (= (common s t) t))
  (=> (and (is_exact s) (is_exact t)) (= (common s t) (wider s t))))
  :pattern ((common s t)))))

; CASE and COALESCE evaluate only the arm that they take. Their arms have been converted to one type.
(declare-fun When (Scalar Scalar Scalar) Scalar)
(assert (forall ((p Scalar) (a Scalar) (b Scalar)) (! (let ((x (When p a b))) (and
  (= (type x) (type a)) (= (typed x) (and (condition p) (typed a) (typed b)))
  (= (reads x) (either (reads p) (either (reads a) (reads b)))) (= (volatile x) (or (volatile p) (volatile a) (volatile b)))
  (= (fails x) (or (fails p) (ite (= (value p here) yes) (fails a) (fails b))))
  (= (must_fail x) (or (must_fail p) (ite (= (value p here) yes) (must_fail a) (must_fail b))))))
  :pattern ((When p a b)))))
(assert (forall ((p Scalar) (a Scalar) (b Scalar) (r Row)) (! (= (value (When p a b) r) (ite (= (value p r) yes) (value a r) (value b r)))
  :pattern ((value (When p a b) r)))))

; Arithmetic.
(declare-datatypes ((Operation 0)) (((adding) (subtracting) (multiplying) (dividing) (remaindering))))
(declare-fun Arithmetic (Operation Scalar Scalar) Scalar)
(declare-fun applies (Operation Type Type) Bool)
(declare-fun result_type (Operation Type Type) Type)
(declare-fun result (Operation Type Type Value Value) Value)
(declare-fun refuses (Operation Type Type Value Value) Bool)
(define-fun truncated ((m Int) (n Int)) Int (ite (>= m 0) (div m n) (- (div (- m) n))))
(define-fun most ((m Int) (n Int)) Int (ite (> m n) m n))
(define-fun gives_whole ((o Operation) (s Type) (t Type) (v Value) (w Value) (n Int)) Bool
  (=> (and (is_whole s) (is_whole t) (not (= v null)) (not (= w null)))
      (ite (and (or (= o dividing) (= o remaindering)) (= (whole.of w) 0)) (refuses o s t v w)
           (and (= (result o s t v w) (whole n)) (= (refuses o s t v w) (not (in_range n (wider s t))))))))
(define-fun gives_decimal ((o Operation) (s Type) (t Type) (v Value) (w Value) (n Real) (places Int)) Bool
  (=> (and (is_exact s) (is_exact t) (= (wider s t) numeric) (not (= v null)) (not (= w null)))
      (and (= (result o s t v w) (decimal n places)) (not (refuses o s t v w)))))
(assert (forall ((o Operation) (a Scalar) (b Scalar)) (! (let ((x (Arithmetic o a b)) (s (type a)) (t (type b))) (and
  (made_of_two x a b) (= (type x) (result_type o s t)) (= (typed x) (and (typed a) (typed b) (applies o s t)))
  (=> (and (is_exact s) (is_exact t)) (and (applies o s t) (= (result_type o s t) (wider s t))))
  (fails_with x a b (refuses o s t (value a here) (value b here)))))
  :pattern ((Arithmetic o a b)))))
(assert (forall ((o Operation) (a Scalar) (b Scalar) (r Row)) (! (= (value (Arithmetic o a b) r) (result o (type a) (type b) (value a r) (value b r)))
  :pattern ((value (Arithmetic o a b) r)))))
(assert (forall ((o Operation) (s Type) (t Type) (v Value) (w Value)) (!
  (=> (and (is_exact s) (is_exact t) (or (= v null) (= w null))) (and (= (result o s t v w) null) (not (refuses o s t v w))))
  :pattern ((refuses o s t v w)))))
(assert (forall ((s Type) (t Type) (v Value) (w Value)) (! (and (gives_whole adding s t v w (+ (whole.of v) (whole.of w)))
  (gives_decimal adding s t v w (+ (amount v) (amount w)) (most (digits v) (digits w))))
  :pattern ((refuses adding s t v w)))))
(assert (forall ((s Type) (t Type) (v Value) (w Value)) (! (and (gives_whole subtracting s t v w (- (whole.of v) (whole.of w)))
  (gives_decimal subtracting s t v w (- (amount v) (amount w)) (most (digits v) (digits w))))
  :pattern ((refuses subtracting s t v w)))))
(assert (forall ((s Type) (t Type) (v Value) (w Value)) (! (and (gives_whole multiplying s t v w (* (whole.of v) (whole.of w)))
  (gives_decimal multiplying s t v w (* (amount v) (amount w)) (+ (digits v) (digits w))))
  :pattern ((refuses multiplying s t v w)))))
(assert (forall ((s Type) (t Type) (v Value) (w Value)) (! (gives_whole dividing s t v w (truncated (whole.of v) (whole.of w)))
  :pattern ((refuses dividing s t v w)))))
(assert (forall ((s Type) (t Type) (v Value) (w Value)) (!
  (gives_whole remaindering s t v w (ite (>= (whole.of v) 0) (mod (whole.of v) (whole.of w)) (- (mod (- (whole.of v)) (whole.of w)))))
  :pattern ((refuses remaindering s t v w)))))
(define-fun Add ((a Scalar) (b Scalar)) Scalar (Arithmetic adding a b))
(define-fun Sub ((a Scalar) (b Scalar)) Scalar (Arithmetic subtracting a b))
(define-fun Mul ((a Scalar) (b Scalar)) Scalar (Arithmetic multiplying a b))
(define-fun Div ((a Scalar) (b Scalar)) Scalar (Arithmetic dividing a b))
(define-fun Mod ((a Scalar) (b Scalar)) Scalar (Arithmetic remaindering a b))

(declare-fun Neg (Scalar) Scalar)
(assert (forall ((a Scalar)) (! (let ((x (Neg a)) (difference (Sub (Literal smallint (whole 0)) a))) (and (made_of_one x a) (=> (is_exact (type a))
  (and (= (type x) (type a)) (= (typed x) (typed a)) (fails_with x difference a false) (= (value x here) (value difference here))))))
  :pattern ((Neg a)))))
