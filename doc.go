// Package crows is a chat room for a team of AI personas, as a library.
//
// People post to a nest. Each crow that a message asks owes one turn, and every turn ends in
// exactly one message: an answer, or a stall that says why there is none. That holds across
// crashes, because a turn is stored in the same commit as the message that opened it.
//
// A [Flock] does the work. Build one from a store, a [Brain] and [Guardrails], then [Flock.Post],
// [Flock.Wait] and [Flock.Subscribe]. The package reads no environment and opens no port.
package crows
