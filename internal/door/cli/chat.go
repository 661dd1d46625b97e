package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"crows.example/crows"
	"crows.example/crows/internal/door/cli/chat"
	"crows.example/crows/internal/door/cli/screen"
	"crows.example/crows/internal/door/client"
)

func (a *app) chatCommand() *cobra.Command {
	var topic string
	cmd := &cobra.Command{
		Use:   "chat",
		Short: "Stay in a nest and talk",
		Long: `Stay in a nest: write, see answers and other people's messages as they come, and decide on the
tool calls and drafts that wait for you.

` + chat.Help(),
		Args: takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !screen.IsTerminal(a.Stdin) || !a.out.Rich() {
				return errors.New("chat needs a terminal that can move its cursor; without one, write with `crows ask` and read with `crows log --follow`")
			}
			c, err := a.connect(cmd.Context(), toAsk)
			if err != nil {
				return err
			}
			c.OnOutage = nil // the chat has a line of its own for that
			return chat.Run(cmd.Context(), a.chatHost(c), a.nest, topic)
		},
	}
	a.nestFlag(cmd)
	cmd.Flags().StringVarP(&topic, "topic", "t", "", "the topic's `title` or ID (default: the nest's main log)")
	a.modelFlags(cmd)
	return cmd
}

func (a *app) chatHost(c *client.Client) chat.Host {
	return chat.Host{
		Client: c, Local: a.local,
		Keys: a.Stdin.(*os.File), Term: a.Getenv("TERM"), Screen: a.out,
		ReadFiles: func(ctx context.Context, pattern string, used int) ([]crows.Upload, error) {
			me, err := c.Me(ctx)
			if err != nil {
				return nil, err
			}
			room := attachmentRoom(me.Limits.MaxAttachmentBytes)
			room.used = used
			return room.readUploads(ctx, matching(pattern))
		},
	}
}
