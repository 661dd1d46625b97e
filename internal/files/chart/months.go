package chart

import (
	"cmp"
	"regexp"
	"slices"

	"crows.example/crows/internal/files/tabular"
)

// inCalendarOrder sorts months that stand in the order of the alphabet, as GROUP BY leaves them. They stay
// as they are if that order may have been chosen: as a ranking, or as months that run into the next year.
func inCalendarOrder(rows [][]any) [][]any {
	byName := func(a, b []any) int { return cmp.Compare(tabular.Show(a[0]), tabular.Show(b[0])) }
	byDate := func(a, b []any) int { return cmp.Compare(firstDayOf(a), firstDayOf(b)) }
	largestFirst := func(a, b []any) int {
		x, _ := numberOf(a[1])
		y, _ := numberOf(b[1])
		return cmp.Compare(y, x)
	}
	isNoMonth := func(row []any) bool { return firstDayOf(row) == "" }
	if !slices.IsSortedFunc(rows, byName) || slices.ContainsFunc(rows, isNoMonth) || slices.IsSortedFunc(rows, largestFirst) {
		return rows
	}
	sorted := slices.SortedStableFunc(slices.Values(rows), byDate)
	newYear := slices.IndexFunc(rows, func(row []any) bool { return byDate(row, sorted[0]) == 0 })
	if slices.IsSortedFunc(slices.Concat(rows[newYear:], rows[:newYear]), byDate) {
		return rows
	}
	return sorted
}

var monthAndYear = regexp.MustCompile(`^(\pL+)\.?(?:[ -](\d{4}))?$`)

// firstDayOf gives the ISO date on which a row's month starts, such as "Mar" or "March 2026", or "" for any other label.
func firstDayOf(row []any) string {
	const anyYear = "2000"
	m := monthAndYear.FindStringSubmatch(tabular.Show(row[0]))
	if m == nil {
		return ""
	}
	date, _ := tabular.ReadDate("1 " + m[1] + " " + cmp.Or(m[2], anyYear))
	return date
}
