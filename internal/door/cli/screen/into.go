package screen

import "io"

// Into gives a screen that styles and measures as s does, but writes to w. What w gathers is Styled.
func (s *Screen) Into(w io.Writer) *Screen { return &Screen{w: w, size: s.size} }
