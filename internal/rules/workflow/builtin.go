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
		{Name: "review", BuiltIn: true, Description: "Review a diff file by file, and give one verdict that can fail a CI job.", Steps: []record.Step{
			{ID: "findings", Task: findingsTask, Each: EachAttachment},
			{ID: "verdict", Task: verdictTask, After: []string{"findings"}, Reviewer: AnyReviewer, Revisions: new(0), File: "review.md"},
		}},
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

const findingsTask = `Debug the code of this one file, as an engineer would: look for wrong logic, unhandled errors, races and ways in for an attacker. In a diff, judge only the changed lines, and leave out style and praise.

Most files have one finding or none, so give only what you are sure of, the worst first, one line each. Start each with the file's path, a colon and the line in the new file, counted on from the + in the @@ row. Then say "serious" or "minor", what goes wrong, and the fix. It is serious only if it gives a wrong result, a crash, a loss or a way in. If you find nothing, say so.

Start your reply with "Findings:".`

const verdictTask = `Sum up these findings, starting with "Summary:". List the serious ones first and then the minor ones, each once, keeping its path and line. Add none of your own. End with one sentence that says whether the change is safe to merge.

For the reviewer: you judge the change, not the wording of the summary. Approve if no serious finding stands. If one does, name it and ask to revise.`

const optionsTask = `List the real options for this decision, with your best ideas among them: two to four, as one Markdown list with one line for each. If the request names options, use those. Include doing nothing where that is possible. Write nothing but the list.`

const weighTask = `Weigh this one option for the decision, in at most 150 words: what it gains, what it costs, with numbers where the data allows, and the likeliest way that it fails. Say what you had to assume.`

const recommendTask = `Write a short recommendation. Name the one option to take, and why it beats the runner-up. Then give its main risk, the first step, and what would change your mind.`
