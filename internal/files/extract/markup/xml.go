package markup

import (
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"slices"
)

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
