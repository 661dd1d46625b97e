package personafile

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

// show gives what a file reads as, a line for each persona or failure.
func show(name, content string) string {
	personas, err := read(File{Name: name, Data: []byte(content)})
	if err != nil {
		return "refused: " + err.Error()
	}
	var lines []string
	for _, p := range personas {
		line := fmt.Sprintf("%s %q %q", p.Name, p.Prompt, p.Strengths)
		if p.Model != "" || p.Tools != nil {
			line += fmt.Sprintf(" %s %v", p.Model, p.Tools)
		}
		if p.Temperature != nil {
			line += fmt.Sprint(" ", *p.Temperature)
		}
		if p.err != nil {
			line = "failed: " + p.err.Error()
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func pngWith(chunks ...string) string {
	picture := []byte(pngSignature)
	for _, chunk := range append(chunks, "IEND") {
		picture = append(binary.BigEndian.AppendUint32(picture, uint32(len(chunk)-4)), chunk...)
		picture = binary.BigEndian.AppendUint32(picture, crc32.ChecksumIEEE([]byte(chunk)))
	}
	return string(picture)
}

func deflate(text string) string {
	var out bytes.Buffer
	w, _ := zlib.NewWriterLevel(&out, zlib.BestSpeed)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

const (
	rookCard = `{"spec": "chara_card_v2", "name": "Stale", "data": {"name": "Rook", "description": "<bot> counts."}}`
	rook     = `Rook "Rook counts." ["Rook counts."]`
)

var rookEncoded = base64.StdEncoding.EncodeToString([]byte(rookCard))

func TestSamples(t *testing.T) {
	for name, want := range map[string]string{
		"map-reader.md": `map-reader "You read maps. Keep {{this}} as typed.\n\n---\nThis is still the prompt." ["Use for routes. Examples: see below."]`,
		"notepad.md":    `Zoë "You bake crème brûlée." ["pastry" "menus"]`,
		"slash.md":      `Build-Release Expert "You keep builds green." ["Pipelines"]`,
		"card-v1.json":  `Wren "Wren is a small, loud bird who teases the user.\n\nPersonality: cheeky" ["Wren is a small, loud bird who teases the user."]`,
		"card-v3.png":   `Heron "Heron waits before speaking.\n\nPersonality: patient" ["fishing" "Heron waits before speaking."]`,
		"team.csv":      `Magpie "You collect shiny ideas;\nall of them." ["ideas"]` + "\n" + `Jay "You argue the other side." ["debate"]`,
		"agents.yaml": `fact_checker "Your role: Fact checker for {topic}\n\nYour goal: Find what is wrong\n\nYou spent ten years on a night desk." ["Fact checker for {topic}" "Find what is wrong"]` + "\n" +
			`line_editor "Your role: Line editor\n\nYour goal: Make it shorter\n\nYou hate adverbs." ["Line editor" "Make it shorter"]`,
	} {
		if got := show(name, sample(t, name)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

var ordinary = []struct{ name, content, want string }{
	{`C:\crows\Old Tom.MD`, "You sail.\n", `Old Tom "You sail." []`},
	{"rule.md", "---\nYou sail.\n---\nFar.", `rule "---\nYou sail.\n---\nFar." []`},
	{"blank-front.md", "\n--- \n---\nYou sail.", `blank-front "You sail." []`},
	{"wide.md", "\xff\xfeH\x00i\x00", `wide "Hi" []`},
	{"fenced.md", "```markdown\n---\nname: Jay\n---\nHi\n```\n", `Jay "Hi" []`},
	{"all.md", "Hi", `all-crow "Hi" []`},
	{"a.md", "---\nname: 007\n---\nHi", `007 "Hi" []`},
	{"a.md", "---\nname: [Draft]\n---\nHi", `[Draft] "Hi" []`},
	{"a.md", "---\nname: @Jay\n---\nHi", `Jay "Hi" []`},
	{"a.md", "---\nname: " + strings.Repeat("é", 70) + "\n---\nHi", strings.Repeat("é", 64) + ` "Hi" []`},
	{"a.md", "---\ndescription: Use when: it rains\nname: \"Jay\" # a bird\n---\nHi", `Jay "Hi" ["Use when: it rains"]`},
	{"a.md", "---\ndescription: \"Says \"caw\" a lot\"\n---\nHi", `a "Hi" ["Says \"caw\" a lot"]`},
	{"a.md", "---\ndescription: |\nNot indented: at all\nmodel: opus\n---\nHi", `a "Hi" ["Not indented: at all"]`},
	{"a.md", "---\nname: Jay\ndescription: Maps: all. Examples:\n<example>\nname: Bob\nmodel: T\n</example>\ncolor: red\n---\nHi", `Jay "Hi" ["Maps: all."]`},
	{"a.md", "---\nlens: Ask: why?\nstrengths:\n\t- a, b\n\t- c\n---\nHi", `a "Hi" ["a, b" "c"]`},
	{"a.md", "---\nmodel: qwen3:8b\ntools: [notes, wiki/find]\ntemperature: 0,7\n---\nHi", `a "Hi" [] qwen3:8b [notes wiki/find] 0.7`},
	{"a.md", "---\nmodel: Sonnet\ntools: Read, Bash(git:*)\n---\nHi", `a "Hi" []`},
	{"a.md", "---\ndescription: Finds\ntools: ['codebase', 'search']\n---\nHi", `a "Hi" ["Finds"]`},

	{"a.JSON", rookCard, rook},
	{"a.json", "[" + rookCard + "," + rookCard + "]", rook + "\n" + rook},
	{"Jay.json", `{"name": "", "description": "{{CHAR}} and <Bot> meet <USER>.{{// shh}}", "personality": null}`, `Jay "Jay and Jay meet the user." ["Jay and Jay meet the user."]`},
	{"a.json", `{"char_name": "$1", "char_persona": "{{char}}", "world_scenario": "A wood"}`, `$1 "$1\n\nScenario: A wood" ["$1"]`},
	{"a.json", `{"spec": "chara_card_v3", "data": {"name": "Jay", "system_prompt": "{{original}} Be {{char}}."}}`, `Jay "Be Jay." []`},
	{"a.json", `{"crows": [{"name": "Jay", "prompt": "Hi", "strengths": ["a"], "temperature": 0}]}`, `Jay "Hi" ["a"] 0`},
	{"a.png", pngWith("tEXtChara\x00" + strings.TrimRight(rookEncoded, "=")), rook},
	{"a.png", pngWith("zTXtchara\x00\x00" + deflate(rookEncoded)), rook},
	{"a.png", pngWith("iTXtchara\x00\x00\x00en\x00\x00" + rookCard), rook},
	{"a.webp", pngWith("iTXtccv3\x00\x01\x00\x00\x00"+deflate(rookEncoded), "tEXtchara\x00e30="), rook},

	{"a.json", "```json\n" + rookCard + "\n```\n", rook},

	{"a.yaml", "```yaml\na:\n\tbackstory: >\n\t\tHi\n```", `a "Hi" []`},
	{"a.yaml", "a:\n\u00a0\u00a0backstory:\u00a0Hi\n", `a "Hi" []`},
	{"a.yaml", "a:\n\tbackstory: Hi\n   verbose: true\n", `a "Hi" []`},
	{"a.yaml", "a:\n  backstory: Hi\tyou\n---\n# gone\n---\nb:\n  backstory: Ho\n", `a "Hi\tyou" []` + "\n" + `b "Ho" []`},
	{"a.YML", "version: 2\nagents:\n  - role: Editor\n    backstory: Hi\n", `Editor "Your role: Editor\n\nHi" ["Editor"]`},
	{"a.yaml", "base: &base\n  verbose: true\nNo:\n  <<: *base\n  Backstory: Hi\n---\ngoal:\n  backstory: Ho\n", `No "Hi" []` + "\n" + `goal "Ho" []`},
	{"a.yaml", "a: &a\n  backstory: Hi\nb:\n  <<: *a\n  backstory: Ho\n", `a "Hi" []` + "\n" + `b "Ho" []`},

	{"a.csv", "\"act\",\"prompt\",\"for_devs\"\n\"UX/UI\",\"Say \"\"hi\"\"\",FALSE\n", `UX-UI "Say \"hi\"" []`},
	{"a.csv", "name,prompt,description,tools\nJay,Hi,Finds,notes\nKay,Ho,,notes\n", `Jay "Hi" ["Finds"]  [notes]` + "\n" + `Kay "Ho" []  [notes]`},
	{"a.tsv", "Our team\t\n\nName \tSystem Prompt\tDescription\nJay\tHi, you\tA, b\n", `Jay "Hi, you" ["A, b"]`},
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, c := range ordinary {
		if got := show(c.name, c.content); got != c.want {
			t.Errorf("%s %q:\n got %s\nwant %s", c.name, c.content, got, c.want)
		}
	}
}

func TestWhatCannotBeReadSaysWhy(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"a.md", " \n", "refused: it is empty"},
		{"a.md", "cr\xe8me", "refused: line 1 is not UTF-8"},
		{"a.md", "---\nname: Jay\nYou sing.", "refused: its front matter never ends"},
		{"a.md", "---\nname: Jay\n---\n", "failed: Jay has no prompt"},
		{"a.md", "---\nname: Jay\nName: Kay\n---\nHi", `"Name" is set twice`},
		{"a.md", "---\ntemperature: warm\n---\nHi", `the temperature "warm" is not a number`},
		{"a.md", "---\ncrows: 2\n---\nHi", "upgrade Crows"},
		{"a.docx", "PK", "refused: its name does not say"},
		{"a.json", `{"name": "Half`, "refused: its JSON ends too early"},
		{"a.json", "{\n\"name\": Jay}", "refused: it is not valid JSON (line 2"},
		{"package.json", `{"name": "app", "description": "An app", "version": "1.0.0"}`, "refused: it holds no persona"},
		{"a.png", "GIF89a", "refused: it is not a PNG"},
		{"a.png", pngWith("tEXtComment\x00hi"), "refused: this picture carries no Character Card"},
		{"a.png", pngWith("tEXtchara\x00" + rookEncoded)[:40], "refused: the card in this picture is damaged"},
		{"tasks.yaml", "research:\n  description: Look\n  agent: Jay\n", "refused: it holds no persona"},
		{"a.yaml", "a:\n  role: b: c\n", "refused: it is not valid YAML (line 2"},
		{"a.yaml", "a:\n  verbose: true\nb:\n  backstory: Hi\n", `failed: "a" is no persona`},
		{"a.csv", "who,what\nJay,Hi\n", `refused: no line names the columns "name" and "prompt"`},
		{"a.csv", "name,prompt\nJay,\n,Hi\nKay,Ho\n", "line 2 has no prompt; fill it in, or remove the row\nfailed: line 3 has no name; fill it in, or remove the row\nKay"},

		{"a.md", strings.Repeat("x", MaxFileBytes+1), "the limit for a file is 20 MiB"},
		{"a.yaml", strings.Repeat("x", maxYAMLBytes+1), "the limit for YAML is 2 MiB"},
		{"a.png", pngWith("zTXtchara\x00\x00" + deflate(strings.Repeat("A", maxEncodedBytes+1))), "the limit for JSON is 8 MiB"},
		{"a.csv", "name,prompt\n" + strings.Repeat("a,b\n", maxPersonas+1), "5001 entries"},
		{"a.yaml", strings.Repeat("[", 20000), "refused: it is not valid YAML"},
		{"a.yaml", "a: &a\n  backstory: " + strings.Repeat("x", 1<<20) + "\n" + strings.Repeat("b: *a\n", 100), "repeats too much"},
	} {
		if got := show(c.name, c.content); !strings.Contains(got, c.want) {
			t.Errorf("%s %.60q:\n got %.200s\nwant %s", c.name, c.content, got, c.want)
		}
	}
}

func TestNotesSayWhatWasLeftOutOrMended(t *testing.T) {
	for name, wants := range map[string][]string{
		"map-reader.md": {`model alias "sonnet"`, "means nothing here: tools", "without examples"},
		"slash.md":      {`mended the name "Build/Release Expert"`},
		"card-v1.json":  {"first_mes"},
		"agents.yaml":   {"{topic}"},
		"notepad.md":    nil,
	} {
		personas, _ := read(File{Name: name, Data: []byte(sample(t, name))})
		notes := personas[0].notes
		for _, want := range wants {
			if !strings.Contains(strings.Join(notes, "\n"), want) {
				t.Errorf("%s: no note has %q", name, want)
			}
		}
		if len(notes) != len(wants) {
			t.Errorf("%s: got %q", name, notes)
		}
	}
}

func FuzzMarkdown(f *testing.F) { fuzz(f, ".md") }
func FuzzJSON(f *testing.F)     { fuzz(f, ".json") }
func FuzzPNG(f *testing.F)      { fuzz(f, ".png") }
func FuzzYAML(f *testing.F)     { fuzz(f, ".yaml") }
func FuzzCSV(f *testing.F)      { fuzz(f, ".csv") }

// fuzz checks that any file gives a reason, or crows that keep the rules.
func fuzz(f *testing.F, ext string) {
	for _, c := range ordinary {
		if strings.EqualFold(filepath.Ext(c.name), ext) {
			f.Add([]byte(c.content))
		}
	}
	paths, _ := filepath.Glob("testdata/*" + ext)
	for _, path := range paths {
		f.Add([]byte(sample(f, filepath.Base(path))))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		personas, err := read(File{Name: "a" + ext, Data: data})
		if (err == nil) == (len(personas) == 0) {
			t.Fatalf("got %d personas and %v", len(personas), err)
		}
		for _, p := range personas {
			if p.err == nil && (p.Name == "" || mendName(p.Name) != p.Name || strings.TrimSpace(p.Prompt) == "" || !utf8.ValidString(p.Prompt)) {
				t.Fatalf("got %+v", p)
			}
		}
	})
}
