package config

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"crows.example/crows/internal/nest/notice"
	"crows.example/crows/internal/nest/unattended"
)

var occasions = []string{string(unattended.OnSettled), string(unattended.OnStalled), string(unattended.OnApproval)}

func (c *Config) readNotify(s setting) error {
	if c.flags.WithoutNotices {
		return nil
	}
	if s.kind != list {
		return s.errorf("%s must be a list; write each address below it as - url: https://…", s.name)
	}
	for i, entry := range s.members() {
		entry.name = fmt.Sprintf("%s[%d]", s.name, i+1)
		if entry.kind == scalar {
			return entry.errorf("%s must hold keys; write it as - url: https://…", entry.name)
		}
		if err := c.readAddress(entry); err != nil {
			return err
		}
	}
	return nil
}

// readAddress never quotes the url, which is often a secret itself.
func (c *Config) readAddress(s setting) error {
	var (
		a  notice.Address
		on []string
	)
	err := keys{
		"url":    c.expanded(plainText(&a.URL)),
		"secret": c.expanded(signingKey(&a.Key)),
		"format": plainText(&a.Format),
		"nests":  texts(&a.Nests),
		"from":   sources(&a.From),
		"on":     texts(&on),
	}.read(s)
	if err != nil {
		return err
	}
	for _, name := range on {
		if !slices.Contains(occasions, strings.ToLower(name)) {
			return s.errorf("%s.on has %.20q; %s", s.name, name, nearest(name, occasions))
		}
		a.On = append(a.On, unattended.Occasion(strings.ToLower(name)))
	}
	a.Format = cmp.Or(strings.ToLower(a.Format), notice.JSON)
	switch _, isWeb := parseWebAddress(a.URL); {
	case !isWeb:
		return s.errorf("%s needs a url that starts with https:// or http://", s.name)
	case !slices.Contains(notice.Formats(), a.Format):
		return s.errorf("%s.format is %.20q; %s", s.name, a.Format, nearest(a.Format, notice.Formats()))
	case slices.ContainsFunc(c.Notify, func(b notice.Address) bool { return b.Name() == a.Name() && !bytes.Equal(b.Key, a.Key) }):
		return s.errorf("%s has the url of an earlier address and another secret; give both the same one", s.name)
	}
	c.Notify = append(c.Notify, a)
	return nil
}

// sources reads where an address wants its notices from.
func sources(into *[]string) reader {
	kinds := []string{"chat", "workflows", "schedules", "hooks", "schedule:NAME", "hook:NAME"}
	return func(s setting) error {
		err := texts(into)(s)
		for i, source := range *into {
			kind, name, named := strings.Cut(source, ":")
			kind, name = strings.ToLower(strings.TrimSpace(kind)), strings.TrimSpace(name)
			switch {
			case named && name != "" && slices.Contains(kinds, kind+":NAME"):
				(*into)[i] = kind + ":" + name
			case named || !slices.Contains(kinds, kind):
				return s.errorf("%s has %.80q; %s", s.name, source, nearest(source, kinds))
			default:
				(*into)[i] = kind
			}
		}
		if err != nil {
			return s.errorf("%s must be a list such as [hooks, schedule:digest], with no space after a colon", s.name)
		}
		return nil
	}
}

// expanded lets a value refer to variables, so that a secret need not stand in the file.
func (c *Config) expanded(read reader) reader {
	return func(s setting) error {
		e := expander{getenv: c.getenv}
		if s.text = e.expand(s.text); len(e.unset) > 0 {
			return s.errorf("%s names the variable %s, which is not set; set it, or give the value itself", s.name, e.unset[0])
		}
		return read(s)
	}
}

// signingKey reads a secret as Standard Webhooks writes it.
func signingKey(into *[]byte) reader {
	return single(func(s setting, text string) (err error) {
		*into, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(strings.TrimPrefix(text, "whsec_"), "="))
		if err != nil || len(*into) == 0 {
			return s.errorf("%s must be whsec_ and then base64; make one with: echo whsec_$(openssl rand -base64 32)", s.name)
		}
		return nil
	})
}
