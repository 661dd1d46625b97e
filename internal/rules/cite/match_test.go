package cite

import "testing"

func TestAHyphenCountsOnlyBetweenDigits(t *testing.T) {
	source := wordingOf("Please re-bind the keys, and re-\nstart pumps 10-12 first.")
	for quotation, stands := range map[string]bool{
		"rebind the keys": true, "re-bind the keys": true, "and restart pumps 10-12": true, "restart pumps 1012 first": false,
	} {
		if places, _ := source.locate(seek(quotation)); (places != nil) != stands {
			t.Errorf("%q stands at %v", quotation, places)
		}
	}
}
