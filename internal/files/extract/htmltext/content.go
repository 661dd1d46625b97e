package htmltext

import (
	"regexp"
	"slices"
	"strings"

	"crows.example/crows/internal/files/extract/markup"
)

var (
	unread      = strings.Fields("script style noscript template title nav svg canvas iframe select textarea dialog rt rp del")
	unreadRoles = strings.Fields("navigation menu menubar search dialog")
	hiddenStyle = regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden`)

	frame      = strings.Fields("header footer aside")
	frameNames = regexp.MustCompile(`(?i)nav|menu|breadcrumb|sidebar|header|footer|skip`)
)

// content cuts a page down to what it says.
func content(root *markup.Node) *markup.Node {
	prune(root, root.Find("article") != nil || root.Find("main") != nil)
	if main := root.Find("main"); strings.TrimSpace(main.Content()) != "" {
		return main
	}
	return root
}

// prune removes menus and what is not shown. outsideContent is set where the page has an article or a
// main element, and n is not in it. It gives the bytes of text that are left, and how many are in links.
func prune(n *markup.Node, outsideContent bool) (text, linked int) {
	text = len(strings.TrimSpace(n.Text))
	n.Children = slices.DeleteFunc(n.Children, func(child *markup.Node) bool {
		isFrame := slices.Contains(frame, child.Name)
		if isUnread(child) || outsideContent && isFrame && child.Find("h1") == nil {
			return true
		}
		itsText, itsLinks := prune(child, outsideContent && child.Name != "article" && child.Name != "main")
		// A name alone does not make a menu: a restaurant's has dishes, and no links.
		if 2*itsLinks > itsText && (isFrame || frameNames.MatchString(child.Attr("class")+" "+child.Attr("id"))) && !holdsContent(child) && !slices.Contains(headings, n.Name) {
			return true
		}
		text, linked = text+itsText, linked+itsLinks
		return false
	})
	if n.Attr("href") != "" {
		linked = text
	}
	return text, linked
}

func holdsContent(n *markup.Node) bool {
	return n.Name == "body" || n.Name == "html" || n.Name == "main" ||
		slices.Contains(headings, n.Name) || n.Find("h1") != nil || n.Find("main") != nil
}

// isUnread spares what is hidden only until a click: a tab, a folded part, or the page behind a dialog.
// It also spares an equation that is hidden beside its picture.
func isUnread(n *markup.Node) bool {
	how, hidden := n.Lookup("hidden")
	hidden = hidden || n.Attr("aria-hidden") == "true" || hiddenStyle.MatchString(n.Attr("style"))
	if hidden && how != "until-found" && n.Attr("role") != "tabpanel" && n.Name != "main" && n.Find("main") == nil && n.Child("math") == nil {
		return true
	}
	return slices.Contains(unread, n.Name) || slices.Contains(unreadRoles, n.Attr("role"))
}
