package record

// Origin says where a file's Text comes from, if it was not read out of the file.
type Origin string

// The origins of a file that code has made from its Text.
const (
	Saved   Origin = "saved"   // a crow wrote it with a tool
	Drafted Origin = "drafted" // it only repeats its message, so no prompt shows it
)

// IsPicture reports whether a document can show the file: an image, or a chart.
func (a Attachment) IsPicture() bool { return a.IsImage() || a.Type == ChartType }

// Source gives a file's text. That of a draft from an older store is only in its Data.
func (f File) Source() string {
	if f.Text == "" {
		return string(f.Data)
	}
	return f.Text
}

// Edit is a crow's wish for a file: New as all of its text or, with Old, in the place of that.
type Edit struct{ Name, Old, New string }
