package inline

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// privateUse is where Office puts the characters of a font of symbols, counted from there.
const privateUse = 0xF000

// maxSymbolBytes is the longest run of symbols. A longer one is text in a font that was set by mistake.
const maxSymbolBytes = 4 << 10

// symbolFonts gives, for the fonts that draw other things than their letters, what each code shows.
var symbolFonts = map[string]map[rune]rune{
	"symbol": symbolFont(),
	"wingdings": {
		0x28: '☎', 0x2A: '✉', 0x43: '👍', 0x44: '👎', 0x4A: '☺', 0x4B: '😐', 0x4C: '☹', 0x6C: '●', 0x6D: '○', 0x6E: '■',
		0x6F: '☐', 0x70: '☐', 0x71: '☐', 0x72: '☐', 0x76: '❖', 0x78: '☒', 0x9F: '•', 0xA1: '○', 0xA4: '◉', 0xA7: '▪', 0xA8: '☐',
		0xAB: '★', 0xD8: '➢', 0xDF: '←', 0xE0: '→', 0xE1: '↑', 0xE2: '↓', 0xE7: '←', 0xE8: '→', 0xE9: '↑', 0xEA: '↓',
		0xEF: '⇦', 0xF0: '⇨', 0xF1: '⇧', 0xF2: '⇩', 0xF3: '⇔', 0xFB: '✗', 0xFC: '✓', 0xFD: '☒', 0xFE: '☑',
	},
	"wingdings 2": {0x2A: '☐', 0x4F: '✗', 0x50: '✓', 0x51: '☒', 0x52: '☑', 0x53: '☒', 0x54: '☒', 0x98: '●', 0x99: '○', 0xA3: '☐'},
	"wingdings 3": {0x70: '▲', 0x71: '▼'},
	"webdings":    {0x61: '✓', 0x63: '☐', 0x72: '✗'},
	"marlett":     {0x61: '✓', 0x62: '✓', 0x72: '✗'},
}

func symbolFont() map[rune]rune {
	font := map[rune]rune{0xF1: '⟩', 0xF2: '∫'}
	for first, shown := range map[rune]string{
		0x21: "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλµνοπθρστυϖωξψζ{|}∼",
		0xA1: "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
	} {
		for i, r := range []rune(shown) {
			font[first+rune(i)] = r
		}
	}
	return font
}

// Symbols gives what a text shows in a font. A symbol that is not known here is named by its code.
func Symbols(font, text string) string {
	shows := symbolFonts[strings.TrimSuffix(strings.ToLower(font), " mt")]
	if shows == nil || len(text) > maxSymbolBytes {
		return text
	}
	var shown strings.Builder
	for _, r := range text {
		if IsPrivate(r) {
			r -= privateUse
		}
		switch {
		case shows[r] != 0:
			shown.WriteRune(shows[r])
		case r > 0xFF || unicode.IsSpace(r): // the font lacks it, so another one draws it
			shown.WriteRune(r)
		default:
			fmt.Fprintf(&shown, "[symbol %X]", r)
		}
	}
	return shown.String()
}

// IsPrivate reports whether a character means nothing without its font of symbols.
func IsPrivate(r rune) bool { return r >= privateUse && r <= privateUse+0xFF }

// Box gives a box that is ticked or empty.
func Box(ticked bool) string {
	if ticked {
		return "☑"
	}
	return "☐"
}

// Bullet gives the marker of a list's item: its box or tick if it has one, or else a dash.
func Bullet(font, char string) string {
	if char = Symbols(font, char); len(char) == len("☐") && strings.ContainsAny(char, "☐☑☒✓✔✗✘") {
		return char + " "
	}
	return "- "
}

// Numeral writes a number in the way whose first number is given: a, A, i, I, а, А, 01, or else 1.
func Numeral(n int, first string) string {
	text := strconv.Itoa(n)
	switch lower := strings.ToLower(first); {
	case n < 0 || n >= 4000:
	case first == "01" || first == "001" || first == "0001":
		text = fmt.Sprintf("%0*d", len(first), n)
	case n == 0:
	case lower == "a":
		text = letters(n, []rune("abcdefghijklmnopqrstuvwxyz"))
	case lower == "а":
		text = letters(n, []rune("абвгдежзиклмнопрстуфхцчшщыэюя"))
	case lower == "i":
		text = ""
		for i, value := range []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1} {
			text, n = text+strings.Repeat(romanDigits[i], n/value), n%value
		}
	}
	if first != strings.ToLower(first) {
		return strings.ToUpper(text)
	}
	return text
}

var romanDigits = strings.Fields("m cm d cd c xc l xl x ix v iv i")

// letters goes on after z with aa, bb and so on, as Word does.
func letters(n int, alphabet []rune) string {
	return strings.Repeat(string(alphabet[(n-1)%len(alphabet)]), 1+(n-1)/len(alphabet))
}
