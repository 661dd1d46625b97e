package record

// Layout says by seq which messages a prompt held, so that it can be written out again.
type Layout struct {
	Pins     []int64 `json:"pins,omitempty"`
	From     int64   `json:"from,omitempty"` // the history from this seq,
	To       int64   `json:"to,omitempty"`   // up to and without this one
	Cut      bool    `json:"cut,omitempty"`  // older history was left out
	Recalled []int64 `json:"recalled,omitempty"`
	Quoted   []int64 `json:"quoted,omitempty"`  // of the thread that the request replies to
	Thread   []int64 `json:"thread,omitempty"`  // of its own thread
	Judged   []int64 `json:"judged,omitempty"`  // answers, shown under letters in this order
	NoFiles  []int64 `json:"nofiles,omitempty"` // shown without their attachments
	NoBody   []int64 `json:"nobody,omitempty"`  // only mentioned, as too long
	Nameless bool    `json:"nameless,omitempty"`
	NoImages bool    `json:"blind,omitempty"`
	Closing  string  `json:"closing,omitempty"` // the short instruction after the messages
	Renames  int     `json:"renames,omitempty"` // how many of the room's its names follow
	Steps    int     `json:"steps,omitempty"`   // how many of the turn's tool steps followed

	ToolsMissing bool `json:"tools_missing,omitempty"` // some of the crow's tools could not be offered

	Passages    Sources `json:"passages,omitempty"`     // of the nest's documents, best first
	Carried     Sources `json:"carried,omitempty"`      // not shown, but cited by messages that are
	ItemSources Sources `json:"item_sources,omitempty"` // what the marks in Item stand for

	Listing Listing     `json:"listing,omitzero"` // of the nest's documents
	Named   Named       `json:"named,omitzero"`
	Tables  TableLayout `json:"tables,omitzero"`

	Step      string  `json:"step,omitempty"`       // of a workflow
	Item      string  `json:"item,omitempty"`       // of a list, which is all that the turn sees of it
	Part      int     `json:"part,omitempty"`       // from 1: all that the turn sees of the request's parts
	Own       Sources `json:"own,omitempty"`        // what that part is cited as
	Batch     int     `json:"batch,omitempty"`      // from 1: the call is to fold the answers that it sees
	Steers    []int64 `json:"steers,omitempty"`     // what people said to steer it
	FileNames bool    `json:"file_names,omitempty"` // or it sees only their names

	Day       string `json:"day,omitempty"`        // that the prompt gives as today
	Space     int    `json:"space,omitempty"`      // tokens that the preface and the tools left for all the rest
	StepRoom  int    `json:"step_room,omitempty"`  // tokens left for tool steps
	ResultCap int    `json:"result_cap,omitempty"` // tokens to which each tool result is cut; 0: none is
}
