package record

import (
	"reflect"
	"slices"
	"testing"
	"time"
)

// fill gives every field a value, so that a field which is added later is covered too.
func fill(v reflect.Value) {
	switch {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(1, 0)))
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(v.Field(i))
		}
	case v.Kind() == reflect.String:
		v.SetString("secret")
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(1)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
	case v.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
	}
}

func TestAnErasedEntryKeepsOnlyItsPlace(t *testing.T) {
	var entry Entry
	fill(reflect.ValueOf(&entry).Elem())
	entry.Blank()
	var kept []string
	for _, field := range reflect.VisibleFields(reflect.TypeOf(entry)) {
		if !field.Anonymous && !reflect.ValueOf(entry).FieldByIndex(field.Index).IsZero() {
			kept = append(kept, field.Name)
		}
	}
	slices.Sort(kept)
	want := []string{
		"Asked", "Author", "Confirmation", "CreatedAt", "Erased", "First", "Follows", "Fresh", "Gaps", "Hook", "ID", "Item", "Key", "Kind", "Mode",
		"Model", "Nest", "Next", "RefersTo", "Replaced", "Replaces", "Review", "Root", "Round", "Rounds", "Schedule", "Seq", "Stall", "Steers",
		"Step", "Thread", "To", "Topic", "Until", "Verdict", "With",
	}
	if !slices.Equal(kept, want) {
		t.Errorf("it keeps %v, want %v", kept, want)
	}
}
