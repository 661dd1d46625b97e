package cli

import (
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// release is set by the linker: -X crows.example/crows/internal/door/cli.release=1.2.3.
var release string

// version gives a release's number or else what Go stamped the build with, which in a checkout
// names the commit and ends in +dirty if files differed from it.
func version() string {
	if release != "" {
		return strings.TrimPrefix(release, "v")
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "devel"
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  takes(0, 0),
		RunE: func(*cobra.Command, []string) error {
			a.out.Printf("%s", versionLine())
			return nil
		},
	}
}

func versionLine() string {
	facts := []string{runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			switch {
			case setting.Key == "vcs.revision":
				facts = append(facts, "commit "+setting.Value[:min(12, len(setting.Value))])
			case setting.Key == "vcs.modified" && setting.Value == "true":
				facts = append(facts, "with uncommitted changes")
			}
		}
	}
	return "crows " + version() + " (" + strings.Join(facts, ", ") + ")\n"
}
