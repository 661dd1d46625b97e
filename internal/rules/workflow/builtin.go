package workflow

import "crows.example/crows/internal/rules/record"

// BuiltIn gives the workflows that every store has. They name no crow and need no input, so they
// run in any nest; each task uses the words of the strength that it calls for.
func BuiltIn() []record.Workflow {
	return []record.Workflow{
		{Name: "decide", BuiltIn: true, Description: "Lay out the options, weigh each on its own, and recommend one.", Inputs: map[string]*string{"file": new("decision.md")}, Steps: []record.Step{
			{ID: "options", Task: optionsTask},
			{ID: "weigh", Task: weighTask, Each: "options"},
			{ID: "recommend", Task: recommendTask, After: []string{"options", "weigh"}, Reviewer: AnyReviewer, File: "{file}"},
		}},
		{Name: "review", BuiltIn: true, Description: "Review a diff: one crow finds faults, another judges the serious ones, and those upheld fail a CI job.", Steps: reviewSteps()},
		{Name: "write", BuiltIn: true, Description: "Research a subject, draft the text, and revise it until a reviewer approves.", Inputs: map[string]*string{"file": new("draft.md")}, Steps: []record.Step{
			{ID: "research", Task: researchTask},
			{ID: "draft", Task: draftTask, After: []string{"research"}, Reviewer: AnyReviewer, File: "{file}"},
		}},
	}
}

const researchTask = `Do the research for the text that is asked for, but do not write it. Give short notes:
- who will read it, and what they should know or do afterwards;
- the facts to use, from the request and its files first;
- what is not known, and so must not be claimed.`

const draftTask = `Write the text that the request asks for, complete and ready to use, in the request's language and at the length it asks for. Use the notes, and invent no names, figures or quotations. Give only the draft itself, with no preface and no remarks on it.`

const optionsTask = `List the real options for this decision, with your best ideas among them: two to four, as one Markdown list with one line for each. If the request names options, use those. Include doing nothing where that is possible. Write nothing but the list.`

const weighTask = `Weigh this one option for the decision, in at most 150 words: what it gains, what it costs, with numbers where the data allows, and the likeliest way that it fails. Say what you had to assume.`

const recommendTask = `Write a short recommendation. Name the one option to take, and why it beats the runner-up. Then give its main risk, the first step, and what would change your mind.`
