package query

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"modernc.org/libc"
	sqlite3 "modernc.org/sqlite/lib"
)

// sample is the numbers that an aggregate was given, for each of its arguments.
type sample [2][]float64

var statistics = []struct {
	name      string
	arguments int32
	of        func(x, y []float64) float64 // NaN is NULL
}{
	{"median", 1, func(x, _ []float64) float64 {
		slices.Sort(x)
		return (x[(len(x)-1)/2] + x[len(x)/2]) / 2
	}},
	{"stddev", 1, func(x, _ []float64) float64 { return math.Sqrt(covariance(x, x)) }},
	{"corr", 2, func(x, y []float64) float64 {
		return max(-1, min(1, covariance(x, y)/math.Sqrt(covariance(x, x)*covariance(y, y))))
	}},
}

// covariance is a sample's.
func covariance(x, y []float64) (sum float64) {
	mean := func(values []float64) (mean float64) {
		for i, v := range values {
			mean += (v - mean) / float64(i+1)
		}
		return mean
	}
	meanX, meanY := mean(x), mean(y)
	for i := range x {
		sum += (x[i] - meanX) * (y[i] - meanY)
	}
	return sum / float64(len(x)-1)
}

func (s *session) addFunctions() (code int32) {
	for i, f := range statistics {
		code |= sqlite3.Xsqlite3_create_function(s.tls, s.db, s.cString(f.name), f.arguments, sqlite3.SQLITE_UTF8, uintptr(i), 0, callback(gather), callback(conclude))
	}
	return code | sqlite3.Xsqlite3_create_function(s.tls, s.db, s.cString("instr"), 2, sqlite3.SQLITE_UTF8, 0, callback(instr), 0, 0)
}

// instr replaces SQLite's, which can take seconds for each call and asks for no memory that could be refused.
func instr(tls *libc.TLS, call uintptr, _ int32, values uintptr) {
	arguments := array[uintptr](values, 2)
	text, part := sqlite3.Xsqlite3_value_text(tls, arguments[0]), sqlite3.Xsqlite3_value_text(tls, arguments[1])
	if text == 0 || part == 0 {
		return
	}
	before, _, found := strings.Cut(libc.GoString(text), libc.GoString(part))
	sqlite3.Xsqlite3_result_int(tls, call, libc.Bool32(found)*int32(1+utf8.RuneCountInString(before)))
}

// gather takes a row's numbers, unless one is missing.
func gather(tls *libc.TLS, call uintptr, count int32, values uintptr) {
	const perNumber, perSample = 16, 64
	s, arguments := sessionOf(tls), array[uintptr](values, count)
	for _, v := range arguments {
		if kind := sqlite3.Xsqlite3_value_numeric_type(tls, v); kind != sqlite3.SQLITE_INTEGER && kind != sqlite3.SQLITE_FLOAT {
			return
		}
	}
	place := sqlite3.Xsqlite3_aggregate_context(tls, call, 4)
	if place != 0 && *at[int32](place) == 0 && s.take(perSample) {
		s.samples = append(s.samples, new(sample))
		*at[int32](place) = int32(len(s.samples))
	}
	if place == 0 || *at[int32](place) == 0 || !s.take(perNumber*int64(count)) {
		sqlite3.Xsqlite3_result_error_nomem(tls, call)
		return
	}
	numbers := s.samples[*at[int32](place)-1]
	for i, v := range arguments {
		numbers[i] = append(numbers[i], sqlite3.Xsqlite3_value_double(tls, v))
	}
}

func conclude(tls *libc.TLS, call uintptr) {
	place := sqlite3.Xsqlite3_aggregate_context(tls, call, 0)
	if place == 0 || *at[int32](place) == 0 {
		return
	}
	if numbers := sessionOf(tls).samples[*at[int32](place)-1]; len(numbers[0]) > 0 {
		sqlite3.Xsqlite3_result_double(tls, call, statistics[sqlite3.Xsqlite3_user_data(tls, call)].of(numbers[0], numbers[1]))
	}
}
