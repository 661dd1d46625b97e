// Command crows serves a chat room for a team of AI personas, and talks to it.
package main

import (
	"os"

	"crows.example/crows/internal/door/cli"
)

func main() { os.Exit(cli.Main()) }
