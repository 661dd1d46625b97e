package record

// Rename is a crow's change of name, as one room saw it.
type Rename struct {
	From string `json:"from"`
	To   string `json:"to"`
	Seq  int64  `json:"seq"` // the room's last by then
}

// Renames is a room's, oldest first. Messages and turns keep the names that they were made with, so
// each thread stays of one piece, and a name is looked up here when it has to reach a crow.
type Renames []Rename

// Now gives the present name of the crow that had this one in the message at seq.
func (rs Renames) Now(name string, seq int64) string {
	for _, r := range rs {
		if seq <= r.Seq && name == r.From {
			name = r.To
		}
	}
	return name
}

// Turn gives a turn under its crow's present name.
func (rs Renames) Turn(turn Turn) Turn {
	turn.Crow = rs.Now(turn.Crow, turn.Request)
	return turn
}

// Entry gives a message with its crows under their present names. It may share e's memory.
func (rs Renames) Entry(e *Entry) *Entry {
	if len(rs) == 0 || e.Seq > rs[len(rs)-1].Seq {
		return e
	}
	named := *e
	if e.ByCrow() {
		named.Author = rs.Now(e.Author, e.Seq)
	}
	named.To, named.Asked, named.Steps = rs.Now(e.To, e.Seq), nil, nil
	for _, crow := range e.Asked {
		named.Asked = append(named.Asked, rs.Now(crow, e.Seq))
	}
	for _, step := range e.Steps {
		step.Crow, step.Reviewer = rs.Now(step.Crow, e.Seq), rs.Now(step.Reviewer, e.Seq)
		named.Steps = append(named.Steps, step)
	}
	return &named
}
