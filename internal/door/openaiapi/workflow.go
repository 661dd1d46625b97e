package openaiapi

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/nest/asides"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

// workflowModels gives each saved workflow in the nest that suits it.
func workflowModels(ctx context.Context, view *house.View, nests []crows.Nest) (models []model, err error) {
	if len(nests) == 0 {
		return nil, nil
	}
	all, err := view.Catalog.Workflows(ctx)
	for _, w := range all {
		m := newModel("workflow:"+w.Name, asides.Aside{Nest: nestFor(w, nests), Post: crows.Post{Workflow: w.Name}})
		m.workflow = &w
		models = append(models, m)
	}
	return models, err
}

// nestFor gives the first nest, general before the others, that has every crow that a workflow names.
func nestFor(w record.Workflow, nests []crows.Nest) string {
	if i := slices.IndexFunc(nests, func(n crows.Nest) bool { return words.Same(n.Name, record.DefaultNest) }); i >= 0 {
		nests = slices.Concat(nests[i:i+1], nests)
	}
	named := slices.DeleteFunc(workflow.Crows(w.Steps), func(name string) bool { return name == "" || words.Same(name, workflow.AnyReviewer) })
	for _, nest := range nests {
		lacks := func(name string) bool { return !words.Has(nest.Members, name) }
		if len(nest.Members) > 0 && !slices.ContainsFunc(named, lacks) {
			return nest.Name
		}
	}
	return nests[0].Name // whose refusal says who is missing
}

// equip gives a workflow's post what a chat has no place for. Inputs come from the request's
// metadata; the message itself stands in for one missing input, and for a file to go through.
func equip(post *crows.Post, w record.Workflow, metadata any) error {
	given, _ := metadata.(map[string]any)
	post.Inputs = map[string]string{}
	var missing []string
	for name, fallback := range w.Inputs {
		if value, ok := given[name].(string); ok {
			post.Inputs[name] = value
		} else if fallback == nil {
			missing = append(missing, name)
		}
	}
	if slices.Sort(missing); len(missing) > 1 {
		return invalid("the workflow %s needs the inputs %s; give them as texts in the request's metadata", w.Name, words.List(missing))
	} else if len(missing) == 1 {
		post.Inputs[missing[0]] = post.Body
	}
	// A text to rewrite may as well be a document that the message names, so only a fenced one is taken for it.
	kinds := workflow.Materials(w.Steps)
	if len(post.Attachments) == 0 && (slices.Contains(kinds, record.EachAttachment) || slices.Contains(kinds, record.EachSection) && fenced.MatchString(post.Body)) {
		request, file := "", post.Body
		if m := fenced.FindStringSubmatch(post.Body); m != nil && !strings.Contains(m[1], "\n@@ ") { // or the fence is inside a diff
			request, file = strings.TrimSpace(m[1]+m[3]), m[2]
		}
		post.Body, post.Attachments = cmp.Or(request, w.Name), []crows.Upload{{Name: "message", Data: []byte(file)}}
	}
	return nil
}

// fenced matches the words before a block of code, its inside, and the words after it.
var fenced = regexp.MustCompile("(?ms)\\A(.*?)^```[^\n]*\n(.*)^```+(.*)")

// runAnswer gives what a settled workflow has to show, or the stall that kept it from its end.
func runAnswer(thread crows.Thread) (string, error) {
	if stalls := workflow.Stalls(thread.Replies); len(stalls) > 0 {
		stall := stalls[0]
		if stall.Step != "" {
			stall.Author += ", in the step " + workflow.Label(stall.Step, stall.Item)
		}
		return "", stalled(stall)
	}
	if parts := workflow.Yield(thread.Steps(), thread.Replies); len(parts) == 1 && parts[0].Step != "" && parts[0].Data != nil && workflow.Unapproved(workflow.Ending(thread.Replies)) == nil {
		return string(parts[0].Data), nil // nothing is appended to JSON
	}
	return workflow.Report(thread.Steps(), thread.Replies), nil
}
