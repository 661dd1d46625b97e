// Package interop tests the built binary against clients and tool servers that others wrote.
// scripts/interop installs them and runs it.
package interop
