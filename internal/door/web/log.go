package web

import (
	"cmp"
	"context"
	"net/http"
	"strconv"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/problem"
	"crows.example/crows/internal/files/markdown"
	"crows.example/crows/internal/nest/house"
	"crows.example/crows/internal/rules/ballot"
	"crows.example/crows/internal/rules/words"
	"crows.example/crows/internal/rules/workflow"
)

const pageSize = 50

// shown is a message with what the page cannot work out for itself.
type shown struct {
	crows.Message

	HTML        string `json:"html"`
	PartialHTML string `json:"partial_html,omitempty"`
	VoteKey     string `json:"vote_key,omitempty"` // equal for votes that count as the same
	Lost        []int  `json:"lost,omitempty"`     // the citations whose documents have been replaced or deleted

	Progress *workflow.Progress `json:"progress,omitempty"` // of the workflow that it began, where it is not sent as an event
}

func show(m crows.Message) shown {
	return shown{Message: m, HTML: markdown.HTML(m.Body), PartialHTML: markdown.HTML(m.Partial), VoteKey: ballot.Key(m.Vote)}
}

// logPage is a topic's or the main log's messages from seq Low to High, and what restOfThreads adds.
type logPage struct {
	Messages []shown `json:"messages"`
	Low      int64   `json:"low"`
	High     int64   `json:"high"`
	Latest   int64   `json:"latest"` // the nest's newest seq
}

// widen takes in the messages that are sent along and adjoin the page. A long run is then sent once, and not
// again with each page of its own messages.
func (p *logPage) widen(outside []crows.Message) {
	sent := map[int64]bool{}
	for _, m := range outside {
		sent[m.Seq] = true
	}
	for sent[p.Low-1] {
		p.Low--
	}
	for p.High < p.Latest && sent[p.High+1] {
		p.High++
	}
}

// showAll is show for messages that are read, and adds their lost sources and each workflow's progress.
func showAll(r *http.Request, view *house.View, messages []crows.Message) ([]shown, error) {
	lost, err := view.Reports.LostSources(r.Context(), r.PathValue("nest"), messages)
	if err != nil {
		return nil, err
	}
	all := make([]shown, len(messages))
	for i, m := range messages {
		all[i] = show(m)
		if all[i].Lost = lost[m.Seq]; m.Mode == crows.AsWorkflow && m.Thread == "" {
			progress, err := view.Threads.Progress(r.Context(), r.PathValue("nest"), m.ID)
			if err != nil {
				return nil, err
			}
			all[i].Progress = &progress
		}
	}
	return all, nil
}

// getLog gives one page of the main log or of a ?topic: the one that ends at ?upto=SEQ or starts
// ?after=SEQ, or else the newest.
func getLog(r *http.Request, view *house.View) (any, error) {
	ctx := r.Context()
	nest, err := view.Catalog.Nest(ctx, r.PathValue("nest"))
	if err != nil {
		return nil, err
	}
	upto, err := seqParameter(r, "upto", nest.LastSeq)
	if err != nil {
		return nil, err
	}
	after, err := seqParameter(r, "after", -1)
	if err != nil {
		return nil, err
	}
	page := logPage{Low: max(after, 0) + 1, High: min(upto, nest.LastSeq), Latest: nest.LastSeq}
	wanted := crows.Page{Topic: cmp.Or(r.URL.Query().Get("topic"), crows.MainLog), Before: new(page.High + 1), Limit: pageSize}
	if after >= 0 {
		wanted.After = &after
	}
	messages, more, err := view.Log.Messages(ctx, r.PathValue("nest"), wanted)
	switch {
	case err != nil:
		return nil, err
	case more && after >= 0:
		page.High = messages[len(messages)-1].Seq
	case more:
		page.Low = messages[0].Seq
	}
	outside, err := restOfThreads(ctx, view, r.PathValue("nest"), messages, page.High < nest.LastSeq)
	if err != nil {
		return nil, err
	}
	page.widen(outside)
	page.Messages, err = showAll(r, view, append(outside, messages...))
	return page, err
}

// restOfThreads gives what a page's threads hold outside it, where the page cannot be shown without:
// an answer stands under its question, a stall may have been retried long after, and a workflow is
// drawn from all of its steps.
func restOfThreads(ctx context.Context, view *house.View, nest string, page []crows.Message, hasLater bool) ([]crows.Message, error) {
	var outside []crows.Message
	begun, fetched := map[string]bool{}, map[string]bool{}
	for _, m := range page {
		begun[m.ID] = true
		root := cmp.Or(m.Thread, m.ID)
		mayGoOn := hasLater && (m.Stall != "" || m.Mode == crows.AsWorkflow)
		if begun[root] && !mayGoOn || fetched[root] {
			continue
		}
		fetched[root] = true
		thread, err := view.Threads.Thread(ctx, nest, root)
		if err != nil {
			return nil, err
		}
		for _, part := range whole(thread) {
			if part.Seq < page[0].Seq || part.Seq > page[len(page)-1].Seq {
				outside = append(outside, part)
			}
		}
	}
	return outside, nil
}

func getThread(r *http.Request, view *house.View) (any, error) {
	thread, err := view.Threads.Thread(r.Context(), r.PathValue("nest"), r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	messages, err := showAll(r, view, whole(thread))
	return map[string]any{"messages": messages}, err
}

func getInherited(r *http.Request, view *house.View) (any, error) {
	inherited, err := view.Topics.Inherited(r.Context(), r.PathValue("nest"), r.PathValue("id"))
	return map[string]any{"messages": words.Each(inherited, show)}, err
}

func getProgress(r *http.Request, view *house.View) (any, error) {
	return view.Threads.Progress(r.Context(), r.PathValue("nest"), r.PathValue("id"))
}

func whole(thread crows.Thread) []crows.Message {
	return append([]crows.Message{thread.Message}, thread.Replies...)
}

func seqParameter(r *http.Request, name string, absent int64) (int64, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return absent, nil
	}
	seq, err := strconv.ParseInt(text, 10, 64)
	if err != nil || seq < 0 {
		return 0, problem.New(crows.CodeInvalid, "%s is %.64q; give a message's seq", name, text)
	}
	return seq, nil
}
