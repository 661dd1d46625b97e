package crows

import (
	"crows.example/crows/internal/nest/approvals"
	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/nest/messages"
	"crows.example/crows/internal/nest/report"
	"crows.example/crows/internal/nest/topics"
	"crows.example/crows/internal/nest/watch"
	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/turn/call"
)

// What a flock keeps.
type (
	// Crow is an AI persona.
	Crow = record.Crow
	// Nest is a room of crows and people.
	Nest = record.Nest
	// NestPatch is a change to a nest.
	NestPatch = catalog.NestPatch
	// Page chooses messages of a log: the first ones after a seq, or else the last ones, before a seq if that is set.
	Page = messages.Page
	// Topic is a conversation of its own within a nest.
	Topic = record.Topic
	// NewTopic says how a topic begins.
	NewTopic = topics.NewTopic
	// Document is a file that a nest keeps, and that its crows answer from.
	Document = record.Document
	// Passage is about a paragraph of a document.
	Passage = record.Passage
	// Approval waits for a person's word: a tool call for the owner's, or a workflow's draft, which has a Step, for theirs or that of whoever posted.
	Approval = approvals.Approval
	// Decision is a person's word on an approval.
	Decision = approvals.Decision
	// TracedCall is one model call: what was sent, and what came back.
	TracedCall = report.TracedCall
)

// What a subscriber hears.
type (
	// Subscription follows one nest.
	Subscription = watch.Subscription
	// Event is one thing that happened in a nest.
	Event = watch.Event
	// TurnStatus is the live state of a turn.
	TurnStatus = record.TurnStatus
	// Delta is a piece of an answer that is still being written.
	Delta = record.Delta
	// Activity is what a turn is doing.
	Activity = record.Activity
)

// FromNow subscribes without any of the log so far.
const FromNow = watch.FromNow

// The activities of a turn.
const (
	TurnHeld     = record.TurnHeld     // others of its thread answer first
	TurnQueued   = record.TurnQueued   // it waits for a slot
	TurnThinking = record.TurnThinking // its model is being called
	TurnRetrying = record.TurnRetrying // a call failed, and it waits to try again
	TurnTool     = record.TurnTool     // a tool is running
	TurnApproval = record.TurnApproval // a tool call waits for the owner
	TurnDone     = record.TurnDone     // it has its message
)

// Models and tools.
type (
	// Provider is a named brain with its own limits.
	Provider = call.Provider
	// Price is what a million tokens of a model cost.
	Price = call.Price
	// Embedding names a model by which documents and history are also searched for their meaning.
	Embedding = call.Embedding
	// RunnableTool is a tool that a flock can offer to a crow's model, and run for it.
	RunnableTool = record.RunnableTool
	// ToolInput is one call of a tool.
	ToolInput = record.ToolInput
	// ToolOutput is what a tool gives its crow.
	ToolOutput = record.ToolOutput
)
