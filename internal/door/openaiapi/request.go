package openaiapi

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"crows.example/crows"
	"crows.example/crows/internal/door/frame/wire"
	"crows.example/crows/internal/nest/asides"
	"crows.example/crows/internal/rules/fields"
	"crows.example/crows/internal/rules/words"
)

// chatRequest is the fields that mean something here. The rest, such as temperature and tools,
// are each crow's own, and clients send them unasked, so they are ignored.
type chatRequest struct {
	Model    string `json:"model"`
	Messages []struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"messages"`
	ResponseFormat responseFormat `json:"response_format"`
	Metadata       any            `json:"metadata"` // a workflow's inputs, among whatever else the client keeps there
	N              int            `json:"n"`
	Stream         bool           `json:"stream"`
	StreamOptions  struct {
		IncludeUsage bool `json:"include_usage"`
	} `json:"stream_options"`
}

func parse(body []byte) (request chatRequest, err error) {
	err = wire.Unmarshal(body, &request)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return request, unreadable(fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "it"), wrong.Value))
	}
	switch {
	case err != nil:
		return request, unreadable(err)
	case request.Model == "":
		return request, invalid("the request names no model; set model to one that GET /v1/models lists")
	case request.N > 1:
		return request, invalid("n is %d, but Crows gives one choice; leave n out, or ask a conspiracy", request.N)
	}
	return request, nil
}

// fill gives an aside the conversation: its last line is the post, and the rest is history.
func (r chatRequest) fill(aside *asides.Aside) error {
	var instructions []string
	var lines []asides.AsideLine
	for i, message := range r.Messages {
		line, err := message.Content.line()
		if err != nil {
			return invalid("messages[%d] %v", i, err)
		}
		switch message.Role {
		case "system", "developer":
			instructions = append(instructions, line.Text)
			continue
		case "assistant":
			line.Role = crows.Assistant
		case "user", "tool", "function":
			line.Role = crows.User
		default:
			return invalid("messages[%d] has the role %.40q; use system, developer, user or assistant", i, message.Role)
		}
		lines = append(lines, line)
	}
	lines = withContinue(lines)
	last := len(lines) - 1
	if last < 0 || lines[last].Text == "" {
		return invalid("messages does not end with something that the user says; add a user's message that is not blank")
	}
	for _, line := range lines[:last] {
		if line.Text != "" { // an assistant's call of a tool has none
			aside.History = append(aside.History, line)
		}
	}
	aside.Instructions = strings.TrimSpace(strings.Join(instructions, "\n\n"))
	aside.Post.Body, aside.Post.Attachments = lines[last].Text, lines[last].Attachments
	return nil
}

// goOn is the post for a client's "continue", which it adds to the text that it already shows.
const goOn = "Continue your last message from exactly where it stops. Repeat none of it, and write no preface."

// withContinue has a conversation end with the user. A client asks for more of an answer by ending
// with it, and some leave a blank one there for the answer to go in.
func withContinue(lines []asides.AsideLine) []asides.AsideLine {
	for len(lines) > 0 && lines[len(lines)-1].Role == crows.Assistant {
		if lines[len(lines)-1].Text != "" {
			return append(lines, asides.AsideLine{Role: crows.User, Text: goOn})
		}
		lines = lines[:len(lines)-1]
	}
	return lines
}

// content is a message's parts. A plain string is one text part.
type content []part

type part struct {
	Type     string `json:"type"`
	Text     string `json:"text"`
	Refusal  string `json:"refusal"`
	ImageURL struct {
		URL string `json:"url"`
	} `json:"image_url"`
	File struct {
		Name string `json:"filename"`
		Data string `json:"file_data"`
	} `json:"file"`
}

func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		*c = content{{Type: "text"}}
		return json.Unmarshal(data, &(*c)[0].Text)
	}
	return json.Unmarshal(data, (*[]part)(c))
}

// line gives the text and files. Its Text is empty only if there is nothing at all.
func (c content) line() (asides.AsideLine, error) {
	var line asides.AsideLine
	var texts []string
	for _, p := range c {
		switch p.Type {
		case "text", "refusal":
			if text := p.Text + p.Refusal; strings.TrimSpace(text) != "" {
				texts = append(texts, text)
			}
		case "image_url", "file":
			data, err := fromDataURL(p.ImageURL.URL + p.File.Data)
			if err != nil {
				return line, err
			}
			name := cmp.Or(p.File.Name, fmt.Sprintf("attachment-%d", len(line.Attachments)+1))
			line.Attachments = append(line.Attachments, crows.Upload{Name: name, Data: data})
		default:
			return line, fmt.Errorf("has a part of the type %.40q, which Crows cannot read; send text, image_url or file parts", p.Type)
		}
	}
	if line.Text = strings.Join(texts, "\n\n"); line.Text == "" && line.Attachments != nil {
		line.Text = "See what is attached."
	}
	return line, nil
}

func fromDataURL(url string) ([]byte, error) {
	head, encoded, _ := strings.Cut(url, ",")
	if !strings.HasPrefix(head, "data:") || !strings.HasSuffix(head, ";base64") {
		return nil, errors.New("refers to a file elsewhere, and Crows fetches nothing; send it as a URL like data:image/png;base64,DATA")
	}
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return nil, errors.New("has a data URL that is not standard base64; encode the file again")
	}
	return data, nil
}

// responseFormat is the shape in which a client wants its answer.
type responseFormat struct {
	Type       string `json:"type"`
	JSONSchema struct {
		Schema json.RawMessage `json:"schema"`
	} `json:"json_schema"`
}

// ask has an aside give its answer in the format. Where that cannot be checked as fields, as with a schema
// that refers to itself or in a conspiracy, its crows are still told it.
func (f responseFormat) ask(aside *asides.Aside) error {
	switch f.Type {
	case "", "text":
		return nil
	case "json_object", "json_schema":
	default:
		return invalid("response_format has the type %.40q; use text, json_object or json_schema", f.Type)
	}
	if aside.Post.Workflow != "" { // its steps say what they answer with
		return nil
	}
	direct := aside.Post.Mode != crows.Conspiracy
	wanted, err := fields.FromSchema(f.JSONSchema.Schema)
	if err != nil || !direct {
		told := "Answer with one JSON object and nothing else."
		if f.JSONSchema.Schema != nil {
			told += " It fits the JSON Schema " + string(f.JSONSchema.Schema)
		}
		wanted, aside.Instructions = crows.Fields{}, words.Paragraphs(aside.Instructions, told)
	}
	if direct {
		aside.Post.Fields = wanted
	}
	return nil
}

// isChore recognises what Open WebUI asks of the chosen model on its own account: a chat's title, tags,
// follow-ups, search queries and the like. Only their wording marks them: one message that sets a task
// about a quoted chat. A person's own question about files starts alike, but quotes a context first.
func isChore(a asides.Aside) bool {
	task, _, quotesChat := strings.Cut(a.Post.Body, "\n<chat_history>\n")
	return len(a.History) == 0 && quotesChat && strings.HasPrefix(task, "### Task:") && !strings.Contains(task, "<context>")
}
