package markup

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

var (
	void = strings.Fields("area base br col embed hr img input link meta param source track wbr")

	// ends gives, for a tag, the open elements that it ends, as their end tags may be left out.
	ends = map[string][]string{
		"li": {"li"}, "dt": {"dt", "dd"}, "dd": {"dt", "dd"}, "option": {"option"}, "a": {"a"}, "body": {"head"},
		"td": {"td", "th"}, "th": {"td", "th"}, "tr": {"tr"}, "tbody": {"thead", "tbody"}, "tfoot": {"thead", "tbody"},
	}
	endsParagraph = strings.Fields("p div ul ol dl table pre blockquote section article h1 h2 h3 h4 h5 h6")

	// kept are the attributes that bear on what a page says.
	kept = strings.Fields("alt aria-hidden checked class colspan face hidden href id objecttype reversed role rowspan start style type value")
)

// HTML gives a page's tree. It mends less than html.Parse, which for that copies elements without
// bound, so that a small page can take gigabytes.
func HTML(text string) (*Node, error) {
	root := &Node{Name: "page"}
	tree := builder{open: []*Node{root}}
	for in := html.NewTokenizer(strings.NewReader(text)); ; {
		var err error
		switch kind := in.Next(); kind {
		case html.ErrorToken:
			return root, nil // a string can only end
		case html.TextToken:
			err = tree.add(&Node{Text: string(in.Text())})
		case html.EndTagToken:
			name, _ := in.TagName()
			tree.end([]string{string(name)}, "table")
		case html.StartTagToken, html.SelfClosingTagToken:
			if kind == html.SelfClosingTagToken {
				in.NextIsNotRawText()
			}
			err = tree.start(tag(in), kind == html.SelfClosingTagToken)
		}
		if err != nil {
			return nil, err
		}
	}
}

func tag(in *html.Tokenizer) *Node {
	name, more := in.TagName()
	n := &Node{Name: string(name)}
	for more {
		var key, value []byte
		if key, value, more = in.TagAttr(); len(n.attrs) < len(kept) && slices.Contains(kept, string(key)) {
			n.attrs = append(n.attrs, attribute{string(key), string(value)})
		}
	}
	return n
}

func (b *builder) start(n *Node, closed bool) error {
	if slices.Contains(endsParagraph, n.Name) {
		b.end([]string{"p"}, "table")
	} else if ended := ends[n.Name]; ended != nil {
		b.end(ended, "table", "ul", "ol", "dl")
	}
	err := b.add(n)
	if !closed && !slices.Contains(void, n.Name) && len(b.open) < maxDepth {
		b.open = append(b.open, n)
	}
	return err
}

// end closes the innermost element of one of the names, unless it is outside one of within.
func (b *builder) end(names []string, within ...string) {
	for i := len(b.open) - 1; i > 0; i-- {
		if slices.Contains(names, b.open[i].Name) {
			b.open = b.open[:i]
			return
		}
		if slices.Contains(within, b.open[i].Name) {
			return
		}
	}
}
