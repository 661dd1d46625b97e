package personafile

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/rules/words"
)

const maxStemBytes = 200

var (
	// plainValue matches what every YAML reader takes as it stands, unless it is a typedWord.
	plainValue = regexp.MustCompile(`^\pL([\pL\pM\pN _./()',;-]*[\pL\pM\pN_.)])?$`)
	typedWord  = regexp.MustCompile(`(?i)^(null|true|false|yes|no|on|off|y|n)$`)

	// A folder in git gets checked out on Windows too.
	notInFileName = regexp.MustCompile(`[<>:"/\\|?*\pC]|^[.-]`)
	deviceName    = regexp.MustCompile(`(?i)^(con|prn|aux|nul|com\d|lpt\d)(\.|$)`)
)

// Export gives one Markdown file for each crow.
func Export(flock []crows.Crow) []File {
	files, names := make([]File, len(flock)), words.Each(flock, func(crow crows.Crow) string { return crow.Name })
	for i, name := range FileNames(names, ".md") {
		files[i] = File{Name: name, Data: []byte(markdown(flock[i]))}
	}
	return files
}

// FileNames gives each name a file's name that any file system takes, and tells from the others.
func FileNames(names []string, extension string) []string {
	files, taken := make([]string, len(names)), map[string]bool{}
	for i, name := range names {
		stem := notInFileName.ReplaceAllString(name, "_")
		stem = strings.ToValidUTF8(stem[:min(len(stem), maxStemBytes)], "")
		if deviceName.MatchString(stem) {
			stem = "_" + stem
		}
		name = stem + extension
		for n := 2; taken[words.Key(name)]; n++ {
			name = fmt.Sprintf("%s-%d%s", stem, n, extension)
		}
		taken[words.Key(name)] = true
		files[i] = name
	}
	return files
}

func markdown(crow crows.Crow) string {
	var text strings.Builder
	set := func(key, value string) {
		if value != "" {
			fmt.Fprintf(&text, "%s: %s\n", key, quote(value))
		}
	}
	list := func(key string, items []string) {
		if len(items) > 0 {
			fmt.Fprintf(&text, "%s:\n", key)
		}
		for _, item := range items {
			fmt.Fprintf(&text, "  - %s\n", quote(item))
		}
	}

	fmt.Fprintf(&text, "---\n%s: %s\n", formatKey, formatVersion)
	set("name", crow.Name)
	set("lens", crow.Lens)
	list("strengths", crow.Strengths)
	set("provider", crow.Provider)
	set("model", crow.Model)
	if crow.Temperature != nil {
		fmt.Fprintf(&text, "temperature: %s\n", strconv.FormatFloat(*crow.Temperature, 'f', -1, 64))
	}
	set("effort", crow.Effort)
	list("tools", crow.Tools)
	// Editors and git change line ends and outer spaces, so a body cannot hold those.
	body := strings.TrimSpace(crow.Prompt)
	end, startsPlainly := strings.CutPrefix(crow.Prompt, body)
	if !startsPlainly || strings.ContainsAny(body, "\r\x00") {
		set("prompt", crow.Prompt)
		return text.String() + "---\n"
	}
	set(promptEndKey, end)
	return text.String() + "---\n\n" + body + "\n"
}

// quote writes a YAML scalar on one line. Go's escapes are all YAML's too.
func quote(value string) string {
	if plainValue.MatchString(value) && !typedWord.MatchString(value) {
		return value
	}
	return strconv.Quote(value)
}
