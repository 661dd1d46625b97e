package fields

// The kind findings is a list of faults in code. A step for each attachment that has such a field reviews them.
const (
	findingsSchema = `{"type":"array","items":{"type":"object","properties":{"path":{"type":"string"},"line":{"type":"integer"},` +
		`"problem":{"type":"string"},"severity":{"type":"string","enum":["serious","minor"]},"fix":{"type":"string"}},` +
		`"required":["path","line","problem","severity","fix"],"additionalProperties":false}}`
	findingsWanted = `a list, which is [] if you find nothing. Each finding is an object with "path" (as it stands after File:), ` +
		`"line" (the number that starts the line at fault), "problem" (what goes wrong, and when), "severity" ("serious" or "minor") and "fix"`
)

// IsFindings reports whether a field is of the kind findings.
func (f Field) IsFindings() bool { return f.kind() == "findings" }
