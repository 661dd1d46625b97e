package crows_test

import (
	"context"
	"encoding/json"
	"fmt"

	"crows.example/crows"
)

func ExampleWithTools() {
	stock := crows.RunnableTool{
		Name:        "count_stock",
		Description: "Say how much of an item is in stock.",
		Schema:      json.RawMessage(`{"type": "object", "properties": {"item": {"type": "string"}}, "required": ["item"]}`),
		AutoApprove: true,
		Run: func(_ context.Context, in crows.ToolInput) (crows.ToolOutput, error) {
			var arguments struct{ Item string }
			err := json.Unmarshal(in.Arguments, &arguments)
			found := crows.Passage{Path: "stock", At: "shelf 4", Text: "12 sacks of " + arguments.Item + " are left."}
			return crows.ToolOutput{Passages: []crows.Passage{found}}, err
		},
	}
	model := crows.BrainFunc(func(_ context.Context, call crows.Call) (crows.Reply, error) {
		if len(call.Chat) == 1 {
			return crows.Reply{ToolCalls: []crows.ToolCall{{Name: "count_stock", Arguments: `{"item": "walnuts"}`}}}, nil
		}
		return crows.Reply{Text: `We have "12 sacks of walnuts" [1].`}, nil
	})
	ctx := context.Background()
	flock, done := openFlock(ctx, model, crows.WithTools("shop", stock))
	defer done()

	if _, err := flock.PutCrow(ctx, crows.Crow{Name: "Munin", Prompt: "You keep the shop.", Tools: []string{"shop"}}); err != nil {
		fmt.Println(err)
	}
	thread, err := flock.Post(ctx, "general", crows.Post{Body: "@Munin are there any walnuts?"})
	if err == nil {
		thread, err = flock.Wait(ctx, "general", thread.Message.ID)
	}
	for _, reply := range thread.Replies {
		fmt.Printf("%s\n%+v\n", reply.Body, reply.Citations)
	}
	fmt.Println("error:", err)
	// Output:
	// We have "12 sacks of walnuts" [1].
	// [{N:1 Path:stock At:shelf 4 Quote:found Query:}]
	// error: <nil>
}
