package crows

import (
	"crows.example/crows/internal/rules/brain"
)

// The contract between a flock and a model.
type (
	// Brain is a model.
	Brain = brain.Brain
	// BrainFunc makes a Brain of a function.
	BrainFunc = brain.BrainFunc
	// Embedder is a Brain that also turns texts into vectors.
	Embedder = brain.Embedder
	// Call is what a brain is asked.
	Call = brain.Call
	// ChatTurn is one side's turn in a chat.
	ChatTurn = brain.ChatTurn
	// Role is who speaks in a chat.
	Role = brain.Role
	// Part is a text or an image.
	Part = brain.Part
	// Tool is something that a model may ask to have run.
	Tool = brain.Tool
	// ToolCall is a model's wish to run a tool.
	ToolCall = brain.ToolCall
	// ToolResult is what came of a ToolCall.
	ToolResult = brain.ToolResult
	// Reply is a brain's whole answer.
	Reply = brain.Reply
	// Fault is a brain's error, sorted.
	Fault = brain.Fault
	// FaultKind says what the flock does about a failed call.
	FaultKind = brain.FaultKind
)

// The roles of a chat. Everyone but the thinking crow speaks as the user, labelled in the text.
const (
	User      = brain.User
	Assistant = brain.Assistant
)

// The kinds of fault.
const (
	FaultFinal    = brain.FaultFinal    // stall at once
	FaultPassing  = brain.FaultPassing  // try again, after a wait
	FaultOverflow = brain.FaultOverflow // try again with half the history
	FaultRefused  = brain.FaultRefused  // the model declined: stall at once
	FaultNoImages = brain.FaultNoImages // try again without images
	FaultNoTools  = brain.FaultNoTools  // try again without tools
)
