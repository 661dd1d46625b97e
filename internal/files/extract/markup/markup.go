// Package markup reads XML and HTML into trees of bounded size and depth.
package markup

import (
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
)

const (
	maxNodes      = 1_000_000 // in one tree, attributes too
	maxDepth      = 200
	maxTokenBytes = 4 << 20
	maxTreeBytes  = 24 << 20 // of text in one tree of XML
)

// ErrTooComplex is the error for a tree that passes the bounds.
var ErrTooComplex = errors.New("it is too large or too deeply nested to read; split it into smaller files")

// Node is an element, or text where it has no name. A nil Node is an element with nothing in it.
type Node struct {
	Name     string // without its prefix
	Text     string
	Children []*Node
	attrs    []attribute
}

type attribute struct{ name, value string }

// Lookup gives an attribute's value, and whether it is there.
func (n *Node) Lookup(name string) (string, bool) {
	if n != nil {
		for _, a := range n.attrs {
			if a.name == name {
				return a.value, true
			}
		}
	}
	return "", false
}

// Attr gives an attribute's value.
func (n *Node) Attr(name string) string {
	value, _ := n.Lookup(name)
	return value
}

// Child follows a path of names, each time to the first child of that name.
func (n *Node) Child(path ...string) *Node {
	if n == nil || len(path) == 0 {
		return n
	}
	for _, child := range n.Children {
		if child.Name == path[0] {
			return child.Child(path[1:]...)
		}
	}
	return nil
}

// All yields the elements of a name inside n, but not those inside each other.
func (n *Node) All(name string) iter.Seq[*Node] {
	return func(yield func(*Node) bool) { n.all(name, yield) }
}

func (n *Node) all(name string, yield func(*Node) bool) bool {
	if n == nil {
		return true
	}
	for _, child := range n.Children {
		if child.Name == name && !yield(child) || child.Name != name && !child.all(name, yield) {
			return false
		}
	}
	return true
}

// Find gives the first element of a name inside n.
func (n *Node) Find(name string) *Node {
	for found := range n.All(name) {
		return found
	}
	return nil
}

// Content gives all the text inside n.
func (n *Node) Content() string {
	if n != nil && len(n.Children) == 1 && n.Children[0].Name == "" {
		return n.Children[0].Text
	}
	var text strings.Builder
	for piece := range n.All("") {
		text.WriteString(piece.Text)
	}
	return text.String()
}

// builder grows a tree.
type builder struct {
	open  []*Node
	nodes int
}

func (b *builder) add(n *Node) error {
	if b.nodes += 1 + len(n.attrs); b.nodes > maxNodes {
		return ErrTooComplex
	}
	if len(b.open) > 0 {
		parent := b.open[len(b.open)-1]
		parent.Children = append(parent.Children, n)
	}
	return nil
}

// PrefixedID names an attribute such as r:id or w:id.
const PrefixedID = ":id"

// XML calls visit with each element of one of the names, but not those inside each other, so that
// only one of them is in memory at a time. Attributes lose their prefixes too, but an id
// with any prefix is called PrefixedID.
func XML(from io.Reader, visit func(*Node) error, names ...string) error {
	in := &tokenBound{from: from}
	decoder := xml.NewDecoder(bufio.NewReaderSize(in, 32<<10))
	decoder.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil } // from gives UTF-8
	var tree builder
	for depth, textBytes := 0, 0; ; in.taken = 0 {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) && depth == 0 {
			return nil
		}
		switch token := token.(type) {
		case xml.StartElement:
			if depth++; depth > maxDepth {
				return ErrTooComplex
			}
			if len(tree.open) > 0 || slices.Contains(names, token.Name.Local) {
				n := element(token)
				err = tree.add(n)
				tree.open = append(tree.open, n)
			}
		case xml.CharData:
			if len(tree.open) > 0 {
				if textBytes += len(token); textBytes > maxTreeBytes {
					return ErrTooComplex
				}
				err = tree.add(&Node{Text: string(token)})
			}
		case xml.EndElement:
			if depth--; len(tree.open) == 1 {
				err, tree.nodes, textBytes = visit(tree.open[0]), 0, 0
			}
			tree.open = tree.open[:max(len(tree.open)-1, 0)]
		}
		if err != nil {
			return err
		}
	}
}

func element(token xml.StartElement) *Node {
	n := &Node{Name: token.Name.Local, attrs: make([]attribute, len(token.Attr))}
	for i, a := range token.Attr {
		n.attrs[i] = attribute{a.Name.Local, a.Value}
		if a.Name.Local == "id" && a.Name.Space != "" { // a slide has both
			n.attrs[i].name = PrefixedID
		}
	}
	return n
}

// tokenBound stops a decoder, which holds each token whole.
type tokenBound struct {
	from  io.Reader
	taken int
}

func (r *tokenBound) Read(p []byte) (int, error) {
	if r.taken > maxTokenBytes {
		return 0, ErrTooComplex
	}
	n, err := r.from.Read(p)
	r.taken += n
	return n, err
}
