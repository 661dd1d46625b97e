package workflow

import (
	"slices"

	"crows.example/crows/internal/rules/record"
)

// BuiltIn gives the workflows that every store has. They name no crow and need no input, so they
// run in any nest; each task uses the words of the strength that it calls for.
func BuiltIn() []record.Workflow {
	return []record.Workflow{
		{Name: "decide", BuiltIn: true, Description: "Lay out the options, weigh each on its own, and recommend one.", Inputs: map[string]*string{"file": new("decision.md")}, Steps: []record.Step{
			{ID: "options", Task: optionsTask},
			{ID: "weigh", Task: weighTask, Each: "options"},
			{ID: "recommend", Task: recommendTask, After: []string{"options", "weigh"}, Reviewer: AnyReviewer, File: "{file}"},
		}},
		{Name: "read", BuiltIn: true, Description: "Answer a question from all of the material: the attached and named files, or else every document.", Inputs: map[string]*string{"file": new("answer.md")}, Steps: []record.Step{
			{ID: "notes", Task: notesTask, Each: record.EachDocument},
			{ID: "answer", Task: answerTask, After: []string{"notes"}, File: "{file}"},
		}},
		{Name: "review", BuiltIn: true, Description: "Review a diff: one crow finds faults, another judges the serious ones, and those upheld fail a CI job.", Steps: reviewSteps()},
		{Name: "rewrite", BuiltIn: true, Description: "Apply a request to a long text, as in translating: section by section, joined into one file.", Inputs: map[string]*string{"file": new("rewritten.md")}, Steps: []record.Step{
			{ID: "rewrite", Task: rewriteTask, Each: record.EachSection, Join: true, File: "{file}"},
		}},
		{Name: "write", BuiltIn: true, Description: "Research a subject, draft the text, and revise it until a reviewer approves.", Inputs: map[string]*string{"file": new("draft.md")}, Steps: []record.Step{
			{ID: "questions", Task: questionsTask},
			{ID: "research", Task: researchTask, Each: "questions"},
			{ID: "draft", Task: draftTask, After: []string{"research"}, Reviewer: AnyReviewer, File: "{file}"},
		}},
	}
}

// Subject gives what a step's task adds to a search of the documents. A built-in task says how to work and
// not on what, so its words would only find passages that have nothing to do with the request.
func Subject(step record.Step) string {
	for _, w := range BuiltIn() {
		if slices.ContainsFunc(w.Steps, func(s record.Step) bool { return s.Task == step.Task }) {
			return ""
		}
	}
	return step.Task
}

// OnlyFromNotes reports whether a step is to use nothing but the notes that were taken on the material.
func OnlyFromNotes(step record.Step) bool { return step.Task == answerTask }

// notesTask opens with a question about the passages. Told to take notes for the request, a small model
// answers that from what it knows, whatever the text is about.
const notesTask = `Which of the passages above, if any, speak of what the request asks? If none does, reply only "Nothing here." Otherwise give short notes, as a list: each fact in them that the request needs, in one sentence of your own, with its names, figures and dates, and its passage's number. Use nothing that you know from elsewhere. Others research the other texts.`

const answerTask = `Write the answer to the request from these notes, which cover all of the material. Leave out nothing in them that the request asks for, name the files where that helps, and add no facts of your own. If the notes do not have the answer, say so.`

const rewriteTask = `Do to this section what the request asks, and write the result. Keep all that the request does not change: every paragraph in its order, the headings, lists, tables, links and code. Leave nothing out, and add nothing.`

const questionsTask = `Plan the research for the text that is asked for, but do not write it. Give the two to five questions that its writer must have answered, as one Markdown list. Each question names its subject in full, since it is looked up on its own. Write nothing but the list.`

const researchTask = `Do the research for this one question. Answer it in short notes, with the names, figures and dates, from the passages and the request's files first. Then say what is not known, and so must not be claimed.`

const draftTask = `Write the text that the request asks for, complete and ready to use, in the request's language and at the length it asks for. Use the notes, and invent no names, figures or quotations. Give only the draft itself, with no preface and no remarks on it.`

const optionsTask = `List the real options for this decision, with your best ideas among them: two to four, as one Markdown list with one line for each. If the request names options, use those. Include doing nothing where that is possible. Write nothing but the list.`

const weighTask = `Weigh this one option for the decision, in at most 150 words: what it gains, what it costs, with numbers where the data allows, and the likeliest way that it fails. Say what you had to assume.`

const recommendTask = `Write a short recommendation. Name the one option to take, and why it beats the runner-up. Then give its main risk, the first step, and what would change your mind.`
