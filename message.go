package crows

import (
	"crows.example/crows/internal/nest/posts"
	"crows.example/crows/internal/nest/thread"
	"crows.example/crows/internal/rules/fields"
	"crows.example/crows/internal/rules/record"
)

// What people post, and what comes of it.
type (
	// Post is a person's message.
	Post = record.Post
	// Upload is a file to attach: text, an image, a DOCX, XLSX or PPTX file or, in the crows binary, a PDF.
	Upload = record.Upload
	// Plan is what a post would do.
	Plan = posts.Plan
	// Thread is a person's message and every message that it caused.
	Thread = thread.Thread
	// Message is one line of a nest's log.
	Message = record.Message
	// Attachment describes a file that came with a message.
	Attachment = record.Attachment
	// Coverage says how much of a nest's documents an answer's crow was given.
	Coverage = record.Coverage
	// Citation is a passage that an answer names as [n].
	Citation = record.Citation
	// Fields is the shape that an answer's Data must have. In JSON it is an object.
	Fields = fields.Fields
	// Flaw is one thing that code has found wrong with an answer.
	Flaw = record.Flaw
	// Votes is one row of a vote's count.
	Votes = record.Votes
	// Step is one step of a workflow.
	Step = record.Step
	// Kind says what a message asks of others.
	Kind = record.Kind
	// Mode says how the crows of a request answer.
	Mode = record.Mode
	// Verdict says how a conspiracy's answers become a decision.
	Verdict = record.Verdict
	// Stall says why a crow gave no answer.
	Stall = record.Stall
	// Judgement is what a reviewer or a person says of a workflow's draft.
	Judgement = record.Judgement
	// Outcome is how a workflow's step has ended.
	Outcome = record.Outcome
)

// The two names that every flock has.
const (
	Owner = record.Owner // the person who runs it
	Quill = record.Quill // the concierge, who is in every nest and a member of none
)

// MainLog stands in a Page or a Post for the messages that are in no topic.
const MainLog = record.MainLog

// The kinds of message. People post only the first two.
const (
	Say     = record.Say     // nobody must answer
	Request = record.Request // each crow in Asked must answer
	Claim   = record.Claim   // a crow takes the work on
	Deliver = record.Deliver // an answer
)

// The modes of a request.
const (
	Direct     = record.Direct     // one crow
	Murder     = record.Murder     // several in turn, each seeing the answers before its own
	Conspiracy = record.Conspiracy // several at once, none seeing the others
	AsWorkflow = record.AsWorkflow // steps that wait for each other; without Steps, Quill plans them
)

// The verdicts of a conspiracy.
const (
	Vote  = record.Vote  // count the answers, with no further call
	Merge = record.Merge // Quill weighs the answers, unnamed
	Rank  = record.Rank  // the crows rank each other's answers, then as Merge
)

// The judgements on a draft.
const (
	Approve = record.Approve
	Revise  = record.Revise
	Reject  = record.Reject // a person's, who leaves the step unapproved
)

// The outcomes of a step.
const (
	StepDone       = record.StepDone
	StepUnapproved = record.StepUnapproved
	StepStalled    = record.StepStalled
	StepUnneeded   = record.StepUnneeded // its condition does not hold, which is no failure
	StepSkipped    = record.StepSkipped  // it comes after one that is not done
)

// The reasons for a stall.
const (
	StallUnknownCrow = record.StallUnknownCrow
	StallBadRelay    = record.StallBadRelay
	StallBadPlan     = record.StallBadPlan
	StallNoModel     = record.StallNoModel
	StallModelError  = record.StallModelError
	StallRefused     = record.StallRefused
	StallEmptyReply  = record.StallEmptyReply
	StallTimeout     = record.StallTimeout
	StallTooLong     = record.StallTooLong
	StallBudget      = record.StallBudget
	StallHopLimit    = record.StallHopLimit
	StallCancelled   = record.StallCancelled
)
