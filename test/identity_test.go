package test

import (
	"fmt"
	"strings"
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/nest/catalog"
	"crows.example/crows/internal/nest/messages"
)

// admit adds a person to the nest n, and gives their token.
func (r *rig) admit(name string) string {
	token := must(r.AddPerson(r.ctx, name))
	must(r.UpdateNest(r.ctx, "n", crows.NestPatch{AddPeople: &[]string{name}}))
	return token
}

func TestPatchesChangeOnlyWhatTheyName(t *testing.T) {
	r := newRig(t)
	r.nest("m", "Hugin", "Munin")
	nest := must(r.UpdateNest(r.ctx, "m", crows.NestPatch{AddMembers: &[]string{"soot", "HUGIN"}, RemoveMembers: &[]string{"munin", "Gone"}}))
	equal(t, "members", nest.Members, []string{"Hugin", "Soot"})

	must(r.View().Catalog.UpdateCrow(r.ctx, "hugin", catalog.CrowPatch{Temperature: new(0.5)}))
	crow := must(r.View().Catalog.UpdateCrow(r.ctx, "Hugin", catalog.CrowPatch{Lens: new("new")}))
	equal(t, "crow", []any{crow.Prompt, crow.Lens, *crow.Temperature}, []any{persona("Hugin"), "new", 0.5})
	equal(t, "temperature", must(r.View().Catalog.UpdateCrow(r.ctx, "Hugin", catalog.CrowPatch{DefaultTemperature: true})).Temperature, nil)

	equal(t, "making it again", codeOf(r.View().Catalog.CreateCrow(r.ctx, crow)), crows.CodeExists)
	check(r.DeleteCrow(r.ctx, "Hugin"))
	equal(t, "changing a deleted one", codeOf(r.View().Catalog.UpdateCrow(r.ctx, "Hugin", catalog.CrowPatch{Prompt: new("back")})), crows.CodeNotFound)
}

func TestUsageAndMarksFollowTheNestAndNotItsName(t *testing.T) {
	r := newRig(t, "Hugin")
	byNest := func() (shares []string) {
		for _, share := range must(r.View().Reports.Usage(r.ctx, 0)).ByNest {
			shares = append(shares, fmt.Sprint(share.Name, " ", share.Calls))
		}
		return shares
	}
	r.brain.script("Hugin", "one", "two", "three")
	r.ask("@Hugin one")
	check(r.View().Log.MarkRead(r.ctx, "n", crows.MainLog, 2))
	old := must(r.UpdateNest(r.ctx, "n", crows.NestPatch{Name: new("renamed")}))
	ref := fmt.Sprint("@", old.ID)
	r.wait(must(r.Post(r.ctx, ref, crows.Post{Body: "@Hugin two"})).Message)
	r.nest("n", "Hugin")
	r.ask("@Hugin three")
	equal(t, "usage", byNest(), []string{"renamed 2", "n 1"})
	for _, mark := range must(r.View().Log.Marks(r.ctx)) {
		equal(t, "whether a nest is read", mark.Seq > 0, mark.Nest == old.ID)
	}

	check(r.DeleteNest(r.ctx, ref))
	equal(t, "a deleted nest's usage", byNest(), []string{"renamed 2", "n 1"})
	must(r.UpdateNest(r.ctx, "n", crows.NestPatch{Name: new("renamed")}))
	equal(t, "usage once its name is taken", byNest(), []string{"renamed (deleted) 2", "renamed 1"})
	equal(t, "its id", codeOf(r.Nest(r.ctx, ref)), crows.CodeNotFound)
}

func TestMarksTellEachPersonOfTheirOwnMentions(t *testing.T) {
	r := newRig(t)
	bob := must(r.SignIn(r.ctx, r.admit("bob")))
	r.admit("bobby")
	for _, body := range []string{"@bob one", "@bobby", "`@bob`", "thanks, @BOB"} {
		r.say(body)
	}
	equal(t, "mentions", must(bob.View().Log.Marks(r.ctx))[0].Mentions, []int64{1, 4})
	check(bob.View().Log.MarkRead(r.ctx, "n", crows.MainLog, 3))
	check(bob.View().Log.MarkRead(r.ctx, "n", crows.MainLog, 0))
	equal(t, "marks", must(bob.View().Log.Marks(r.ctx)), []messages.Mark{{Nest: must(r.Nest(r.ctx, "n")).ID, Seq: 3, Unread: []messages.Unread{{After: 3, LastSeq: 4, Count: 1}}, Mentions: []int64{4}}})
	equal(t, "a mark past the end", crows.CodeOf(bob.View().Log.MarkRead(r.ctx, "n", crows.MainLog, 5)), crows.CodeInvalid)
	equal(t, "another's nest by its id", codeOf(bob.Nest(r.ctx, "@1")), crows.CodeNotFound)

	if _, err := r.Plan(r.ctx, "n", crows.Post{Body: "@bbob hello"}); err == nil || !strings.Contains(err.Error(), "did you mean bob,") {
		t.Errorf("a mistyped person gives %v", err)
	}
}

func TestSessionsAndTheirStreamsEndWithTheirToken(t *testing.T) {
	r := newRig(t)
	token := r.admit("bob")
	for _, end := range []func(secret string){
		func(secret string) { check(r.View().People.EndSession(r.ctx, secret)) },
		func(string) { token = must(r.View().People.ReplaceToken(r.ctx, "BOB")) },
	} {
		secret := must(must(r.SignIn(r.ctx, token)).View().People.StartSession(r.ctx, token))
		stream := must(must(r.View().ResumeSession(r.ctx, secret, "owner's")).Watch.Subscribe(r.ctx, "n", crows.FromNow))
		end(secret)
		equal(t, "the stream", codeOf(stream.Next(r.ctx)), crows.CodeUnauthorized)
		equal(t, "the session", codeOf(r.View().ResumeSession(r.ctx, secret, "owner's")), crows.CodeUnauthorized)
		stream.Close()
	}
	equal(t, "nests under the new token", len(must(must(r.SignIn(r.ctx, token)).Nests(r.ctx))), 1)

	secret := must(r.View().People.StartSession(r.ctx, "owner's"))
	equal(t, "who", must(r.View().ResumeSession(r.ctx, secret, "owner's")).Who, crows.Owner)
	equal(t, "once the owner's token has changed", codeOf(r.View().ResumeSession(r.ctx, secret, "new")), crows.CodeUnauthorized)
}

func TestNamingAsManyAsMayConspireIsNoCut(t *testing.T) {
	r := newRig(t)
	members := must(r.Nest(r.ctx, "general")).Members
	for named, want := range map[int]bool{2: true, 3: false, 4: true} {
		plan := must(r.Plan(r.ctx, "general", crows.Post{Body: "@all @" + strings.Join(members[:named], " @")}))
		equal(t, fmt.Sprint("capped with ", named, " named"), plan.CappedBy != "", want)
	}
}
