package config

import (
	"math"
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"slices"

	"crows.example/crows/internal/rules/words"
)

// maxWhole keeps sums and products of settings far from overflow.
const maxWhole = min(1<<50, math.MaxInt)

// single makes a reader of one value, which read is given without the space around it.
func single(read func(s setting, text string) error) reader {
	return func(s setting) error {
		if s.kind != scalar {
			return s.errorf("%s must be one value; write it on the key's line, in quotes if it has brackets or a colon", s.name)
		}
		if text := strings.TrimSpace(s.text); text != "" {
			return read(s, text)
		}
		return nil
	}
}

func plainText(into *string) reader {
	return single(func(_ setting, text string) error {
		*into = text
		return nil
	})
}

// secret reads a key or a token, and never quotes it.
func secret(into *string) reader {
	return single(func(s setting, text string) error {
		switch {
		case !fitsHeader(text):
			return s.errorf("%s has a space, a line break or a character outside ASCII in it; paste it again, alone", s.name)
		case strings.HasPrefix(text, "${"):
			return s.errorf("%s is not expanded; give the value itself, or name a variable with api_key_env under providers", s.name)
		}
		*into = text
		return nil
	})
}

func fitsHeader(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}

func yesOrNo(into *bool) reader {
	return single(func(s setting, text string) error {
		switch strings.ToLower(text) {
		case "true", "yes", "on":
			*into = true
		case "false", "no", "off":
			*into = false
		default:
			return s.invalid("true or false")
		}
		return nil
	})
}

var (
	// A separator counts only between groups of three, so that 1,5 is never fifteen.
	numberForm = regexp.MustCompile(`^\+?([1-9]\d{0,2}([,_'’\pZ]\d{3})+|\d*)(\.\d*)?([eE][-+]?\d+)?$`)
	separators = regexp.MustCompile(`[,_'’\pZ]`)
	// In half the world, 16.000 is sixteen thousand.
	pointOrThousands = regexp.MustCompile(`^[1-9]\d{0,2}\.\d{3}$`)
	numberAndUnit    = regexp.MustCompile(`^(.*\d)\pZ*(\pL*)$`)
)

// number reads a finite number, 0 or more.
func number(text string) (float64, bool) {
	n, err := strconv.ParseFloat(separators.ReplaceAllString(text, ""), 64)
	return n, err == nil && numberForm.MatchString(text)
}

func whole(into *int, least int) reader {
	return single(func(s setting, text string) error {
		n, ok := number(text)
		if !ok || n != math.Trunc(n) || n < float64(least) || n > maxWhole || pointOrThousands.MatchString(text) {
			return s.invalid("a whole number in plain digits, " + strconv.Itoa(least) + " or more")
		}
		*into = int(n)
		return nil
	})
}

var byteUnits = map[string]float64{
	"": 1, "b": 1, "bytes": 1,
	"kb": 1e3, "mb": 1e6, "gb": 1e9,
	"kib": 1 << 10, "mib": 1 << 20, "gib": 1 << 30,
	"k": 1 << 10, "m": 1 << 20, "g": 1 << 30,
}

func size(into *int, least int) reader {
	return single(func(s setting, text string) error {
		if parts := numberAndUnit.FindStringSubmatch(text); parts != nil && !pointOrThousands.MatchString(parts[1]) {
			n, ok := number(parts[1])
			unit := byteUnits[strings.ToLower(parts[2])]
			if n *= unit; ok && unit > 0 && n >= float64(least) && n <= maxWhole && (unit > 1 || n == math.Trunc(n)) {
				*into = int(n)
				return nil
			}
		}
		return s.invalid("a size such as 256KiB or 10MiB")
	})
}

func amount(into *float64) reader {
	return single(func(s setting, text string) error {
		n, ok := number(strings.Trim(text, "$€£¥ \u00a0"))
		if !ok {
			return s.invalid("an amount such as 2.50, with a point for decimals, or to 0")
		}
		*into = n
		return nil
	})
}

var shortUnits = strings.NewReplacer(" ", "", "hours", "h", "hour", "h", "minutes", "m", "minute", "m", "mins", "m", "min", "m",
	"seconds", "s", "second", "s", "secs", "s", "sec", "s")

func duration(into *time.Duration) reader {
	return single(func(s setting, text string) error {
		d, err := time.ParseDuration(shortUnits.Replace(strings.ToLower(text)))
		if err != nil || d <= 0 {
			return s.invalid("a time with its unit, such as 90s or 5m")
		}
		*into = d
		return nil
	})
}

// listenAddress takes a port alone to be on loopback.
func listenAddress(into *string) reader {
	return single(func(s setting, text string) error {
		if !strings.Contains(text, ":") {
			text = "127.0.0.1:" + text
		}
		host, port, err := net.SplitHostPort(text)
		if err != nil || !isPort(port) || strings.ContainsAny(host, " /") {
			return s.invalid("a host and a port, such as " + DefaultAddr)
		}
		*into = text
		return nil
	})
}

func isPort(text string) bool {
	_, err := strconv.ParseUint(text, 10, 16)
	return err == nil
}

// webAddress reads a URL that paths will be added to.
func webAddress(into *string, example string) reader {
	return single(func(s setting, text string) error {
		if strings.ContainsAny(text, "?#") || hasUser(text) {
			return s.errorf("%s has a password, a ? or a # in it; set it to a plain address such as %s", s.name, example)
		}
		u, ok := parseWebAddress(text)
		if !ok {
			return s.invalid("an address that starts with http:// or https://, such as " + example)
		}
		u.Host = strings.ToLower(u.Host)
		*into = strings.TrimRight(u.String(), "/")
		return nil
	})
}

var hasUser = regexp.MustCompile(`^([^/]*//)?[^/]*@`).MatchString

func parseWebAddress(text string) (*url.URL, bool) {
	u, err := url.Parse(text)
	return u, err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Hostname() != "" && (u.Port() == "" || isPort(u.Port()))
}

func databaseAddress(into *string) reader {
	return single(func(s setting, text string) error {
		if !strings.HasPrefix(text, "postgres://") && !strings.HasPrefix(text, "postgresql://") {
			return s.errorf("%s is not a PostgreSQL address; set it to postgres://USER:PASSWORD@HOST/DATABASE, or leave it out to use SQLite", s.name)
		}
		*into = text
		return nil
	})
}

// texts reads a list, or one value as a list of one. Items stay exactly as they were written.
func texts(into *[]string) reader {
	return func(s setting) error {
		items := s.members()
		if s.kind != list {
			items = []setting{s}
		}
		for _, item := range items {
			if item.kind != scalar {
				return item.errorf("%s must be a list of texts, such as [one, two]; put quotes around an item that has a colon or is ~", s.name)
			}
			*into = append(*into, item.text)
		}
		return nil
	}
}

func temperature(into **float64) reader {
	return single(func(s setting, text string) error {
		n, ok := number(text)
		if !ok || n > 2 {
			return s.invalid("a number from 0 to 2, such as 0.2")
		}
		*into = &n
		return nil
	})
}

func oneOf(into *string, choices ...string) reader {
	return single(func(s setting, text string) error {
		if *into = strings.ToLower(text); !slices.Contains(choices, *into) {
			return s.invalid(strings.Join(choices, " or "))
		}
		return nil
	})
}

func textsByName(into *map[string]string) reader {
	return func(s setting) error {
		*into = map[string]string{}
		return s.each(exactKey, func(key string, value setting) error {
			if value.kind != scalar && value.kind != empty {
				return value.errorf("%s must be one value; put quotes around it", value.name)
			}
			(*into)[key] = value.text
			return nil
		})
	}
}

// variableReference matches ${NAME}, ${env:NAME} and ${NAME:-default}. It also matches an editor's
// ${input:NAME}, so that one is reported as not set instead of being sent as it stands.
var variableReference = regexp.MustCompile(`\$\{(?:env:)?(input:[\w-]+|\w+)(:-[^}]*)?\}`)

// expander puts variables' values in place of the references to them.
type expander struct {
	getenv func(string) string

	values []string // that it has put in
	unset  []string // the variables that had neither a value nor a default
}

func (e *expander) expand(text string) string {
	return variableReference.ReplaceAllStringFunc(text, e.valueOf)
}

func (e *expander) valueOf(reference string) string {
	parts := variableReference.FindStringSubmatch(reference)
	if value := strings.TrimSpace(e.getenv(parts[1])); value != "" {
		e.values = append(e.values, value)
		return value
	}
	fallback, hasFallback := strings.CutPrefix(parts[2], ":-")
	if !hasFallback {
		e.unset = append(e.unset, parts[1])
	}
	return fallback
}

// variablesIn gives the names of the variables that a text refers to.
func variablesIn(text string) []string {
	return words.Each(variableReference.FindAllStringSubmatch(text, -1), func(parts []string) string { return parts[1] })
}
