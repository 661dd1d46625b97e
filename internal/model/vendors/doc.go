// Package vendors checks the brains against the vendors' own Go SDKs. It is a module of its own,
// since those take minutes to compile and belong in no binary.
package vendors
