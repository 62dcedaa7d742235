package fit

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// leastSquares gives the weights with which columns, none of them zero, come nearest to a target.
func leastSquares(columns [][]float64, target []float64) []float64 {
	weights := make([]float64, len(columns))
	if len(columns) == 0 {
		return weights
	}
	// Parameters differ by many powers of ten, so rank is judged on columns of length one.
	a := mat.NewDense(len(target), len(columns), nil)
	for j, column := range columns {
		a.SetCol(j, floats.ScaleTo(make([]float64, len(column)), 1/floats.Norm(column, 2), column))
	}
	var svd mat.SVD
	if !svd.Factorize(a, mat.SVDThin) {
		return weights
	}
	svd.SolveVecTo(mat.NewVecDense(len(weights), weights), mat.NewVecDense(len(target), target), svd.Rank(rounding))
	for j, column := range columns {
		weights[j] /= floats.Norm(column, 2)
	}
	return weights
}

func remainder(columns [][]float64, weights, target []float64) []float64 {
	rest := slices.Clone(target)
	for j, column := range columns {
		floats.AddScaled(rest, -weights[j], column)
	}
	return rest
}

// nonNegative is leastSquares with no weight below zero, by Lawson and Hanson's active-set method.
func nonNegative(columns [][]float64, target []float64) []float64 {
	weights := make([]float64, len(columns))
	var positive []int
	// The method ends by itself; the limit is for rounding that would make it cycle.
	for range 10 * len(columns) {
		rest := remainder(columns, weights, target)
		next, steepest := -1, rounding*floats.Norm(target, 2)
		for j, column := range columns {
			if gain := floats.Dot(column, rest) / floats.Norm(column, 2); gain > steepest && !slices.Contains(positive, j) {
				next, steepest = j, gain
			}
		}
		if next < 0 {
			break
		}
		positive = advance(columns, target, weights, append(positive, next))
	}
	return weights
}

// advance moves the weights to the best ones for some columns, dropping each that reaches zero on the way.
// It gives the columns that are left.
func advance(columns [][]float64, target, weights []float64, positive []int) []int {
	for {
		goal := leastSquares(pick(columns, positive), target)
		share, blocking := 1.0, -1
		for at, j := range positive {
			if goal[at] < 0 && weights[j]/(weights[j]-goal[at]) <= share {
				share, blocking = weights[j]/(weights[j]-goal[at]), j
			}
		}
		for at, j := range positive {
			weights[j] = max(weights[j]+share*(goal[at]-weights[j]), 0)
		}
		if blocking < 0 {
			return positive
		}
		weights[blocking], positive = 0, without(positive, blocking)
	}
}

func pick(columns [][]float64, which []int) (picked [][]float64) {
	for _, j := range which {
		picked = append(picked, columns[j])
	}
	return picked
}
