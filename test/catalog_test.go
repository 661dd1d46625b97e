package test

import (
	"fmt"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/nest/asides"
)

// as adds a person to the nest "n", and gives their view of the rig.
func (r *rig) as(name string) *rig {
	token := must(r.AddPerson(r.ctx, name))
	people := must(r.Nest(r.ctx, "n")).People
	people = append(people, name)
	must(r.UpdateNest(r.ctx, "n", crows.NestPatch{People: &people}))
	theirs := *r
	theirs.Flock = must(r.SignIn(r.ctx, token))
	return &theirs
}

func TestNames(t *testing.T) {
	r := newRig(t)
	for _, name := range []string{"Old Tom", "小明", "می\u200cخواهم", strings.Repeat("é", 64), "C++"} {
		equal(t, "stored name", must(r.PutCrow(r.ctx, crows.Crow{Name: name, Prompt: "x"})).Name, name)
	}
	for _, name := range []string{"", " Tom", "a@b", "a/b", "a＠b", "a\nb", "a\u202eb", "OWNER", "All", "everyone", "..", strings.Repeat("x", 65)} {
		equal(t, "crow "+name, codeOf(r.PutCrow(r.ctx, crows.Crow{Name: name, Prompt: "x"})), crows.CodeInvalid)
		equal(t, "nest "+name, codeOf(r.CreateNest(r.ctx, crows.Nest{Name: name})), crows.CodeInvalid)
		equal(t, "person "+name, codeOf(r.AddPerson(r.ctx, name)), crows.CodeInvalid)
	}
	must(r.PutCrow(r.ctx, crows.Crow{Name: "Zoë", Prompt: "first"}))
	equal(t, "replaced", must(r.PutCrow(r.ctx, crows.Crow{Name: "ZOE\u0308", Prompt: "second"})), crows.Crow{Name: "Zoë", Prompt: "second", Strengths: []string{}})
	equal(t, "members", must(r.CreateNest(r.ctx, crows.Nest{Name: "m", Members: []string{"zoë", "hugin", "ZOË"}})).Members, []string{"Zoë", "Hugin"})
}

func TestTheCatalogRefusesNonsense(t *testing.T) {
	r := newRig(t)
	must(r.AddPerson(r.ctx, "ada"))
	for what, c := range map[string][2]crows.Code{
		"a second nest":      {codeOf(r.CreateNest(r.ctx, crows.Nest{Name: "N"})), crows.CodeExists},
		"a rename onto one":  {codeOf(r.UpdateNest(r.ctx, "n", crows.NestPatch{Name: new("General")})), crows.CodeExists},
		"an unknown member":  {codeOf(r.CreateNest(r.ctx, crows.Nest{Name: "m", Members: []string{"Odin"}})), crows.CodeUnknownCrow},
		"Quill as a member":  {codeOf(r.CreateNest(r.ctx, crows.Nest{Name: "m", Members: []string{"quill"}})), crows.CodeInvalid},
		"an unknown person":  {codeOf(r.CreateNest(r.ctx, crows.Nest{Name: "m", People: []string{"bo"}})), crows.CodeInvalid},
		"deleting Quill":     {crows.CodeOf(r.DeleteCrow(r.ctx, "Quill")), crows.CodeInvalid},
		"tools for Quill":    {codeOf(r.PutCrow(r.ctx, crows.Crow{Name: "Quill", Prompt: "x", Tools: []string{"t"}})), crows.CodeInvalid},
		"no prompt":          {codeOf(r.PutCrow(r.ctx, crows.Crow{Name: "Odin"})), crows.CodeInvalid},
		"too hot":            {codeOf(r.PutCrow(r.ctx, crows.Crow{Name: "Odin", Prompt: "x", Temperature: new(3.0)})), crows.CodeInvalid},
		"a crow as a person": {codeOf(r.AddPerson(r.ctx, "hugin")), crows.CodeExists},
		"a person as a crow": {codeOf(r.PutCrow(r.ctx, crows.Crow{Name: "Ada", Prompt: "x"})), crows.CodeExists},
	} {
		equal(t, what, c[0], c[1])
	}
	_, err := r.Nest(r.ctx, "genral")
	holds(t, fmt.Sprint(err), "did you mean general?")
	equal(t, "nests", len(must(r.Nests(r.ctx))), 2)
}

func TestWhatWasDeletedStaysDeleted(t *testing.T) {
	r := newRig(t)
	check(r.DeleteNest(r.ctx, "general"))
	check(r.DeleteCrow(r.ctx, "Rook"))
	r.restart()
	equal(t, "nests and crows", []int{len(must(r.Nests(r.ctx))), len(must(r.Crows(r.ctx)))}, []int{1, 6})
}

func TestAPersonReachesOnlyTheirOwn(t *testing.T) {
	r := newRig(t, "Hugin")
	ada := r.as("ada")
	r.brain.script("Hugin", "walnuts")
	must(r.Post(r.ctx, "general", crows.Post{Body: "secret walnuts", Kind: crows.Say}))
	owners, hers := r.run(crows.Post{Body: "@Hugin go", Key: "k"}), ada.run(crows.Post{Body: "@Hugin hi", Key: "k"})

	equal(t, "author", hers.Message.Author, "ada")
	equal(t, "her nests", len(must(ada.Nests(r.ctx))), 1)
	equal(t, "her search", len(must(ada.View().Log.Search(r.ctx, "walnuts", "", 0))), 2)
	for what, c := range map[string][2]crows.Code{
		"another nest":      {codeOf(ada.Post(r.ctx, "general", crows.Post{Body: "x"})), crows.CodeNotFound},
		"an aside on it":    {codeOf(ada.View().Asides.Aside(r.ctx, asides.Aside{Nest: "general", Post: crows.Post{Body: "x"}})), crows.CodeNotFound},
		"a crow of it":      {codeOf(ada.View().Asides.Aside(r.ctx, asides.Aside{Crow: "Rook", Post: crows.Post{Body: "x"}})), crows.CodeNotFound},
		"her nest's people": {codeOf(ada.UpdateNest(r.ctx, "n", crows.NestPatch{})), crows.CodeForbidden},
		"another's thread":  {codeOf(ada.Cancel(r.ctx, "n", owners.Message.ID)), crows.CodeForbidden},
		"a crow's answer":   {codeOf(ada.Erase(r.ctx, "n", lastReply(hers).ID)), crows.CodeForbidden},
		"the usage":         {codeOf(ada.View().Reports.Usage(r.ctx, 0)), crows.CodeForbidden},
		"a pin":             {codeOf(ada.Pin(r.ctx, "n", owners.Message.ID, true)), ""},
		"her own message":   {codeOf(ada.Erase(r.ctx, "n", hers.Message.ID)), ""},
		"a made-up token":   {codeOf(r.SignIn(r.ctx, "x")), crows.CodeUnauthorized},
	} {
		equal(t, what, c[0], c[1])
	}

	events := must(ada.Subscribe(r.ctx, "n", crows.FromNow))
	defer events.Close()
	check(r.RemovePerson(r.ctx, "Ada"))
	r.say("after she left")
	equal(t, "her stream", codeOf(events.Next(r.ctx)), crows.CodeNotFound)
}
