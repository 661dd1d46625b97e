package thread

import (
	"context"
	"slices"
	"strings"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/refusal"
	"crows.example/crows/internal/rules/turns"
	"crows.example/crows/internal/rules/words"
)

const maxModelName = 256

// Again has the crow that answered a direct request answer it anew, with the same history and
// without that answer, which the new one replaces. Only the owner may choose another model.
func (v View) Again(ctx context.Context, nest, id string, choice record.Choice) (Thread, error) {
	choice.Provider, choice.Model = words.Storable(strings.TrimSpace(choice.Provider)), words.Storable(strings.TrimSpace(choice.Model))
	return v.steer(ctx, nest, id, "ask for it again", func(e *Tx) error {
		if err := v.checkChoice(choice); err != nil {
			return err
		}
		standing, err := answerToReplace(e.Thread, e.Entry(record.SeqOf(e.Room.ID, id)))
		if err != nil {
			return err
		}
		if crow := e.Room.Renames.Turn(*standing).Crow; crow != record.Quill && !slices.Contains(e.Room.Members, crow) {
			return refusal.New(refusal.UnknownCrow, "%s is no longer in the nest; add it again, or edit the question to ask another", crow)
		}
		for _, turn := range e.Turns {
			switch {
			case turn.Request != standing.Request || turn.State == record.Closed:
			case turn.Work.Choice == choice: // asked twice
				return nil
			default:
				return refusal.New(refusal.Conflict, "it is being answered again already; wait for that answer, or stop it first")
			}
		}
		if err := v.Keeper.Admit(v.Who, e.Store, 1); err != nil {
			return err
		}
		return e.reopen([]record.Turn{turns.Again(e.Thread, *standing, standing.Purpose, choice)})
	})
}

func (v View) checkChoice(choice record.Choice) error {
	if choice == (record.Choice{}) {
		return nil
	}
	if err := v.OwnerOnly("choose a provider or a model"); err != nil {
		return err
	}
	if choice.Provider != "" && !v.HasProvider(choice.Provider) {
		return refusal.New(refusal.Invalid, "there is no provider named %q; use one that is connected, or leave it out", words.Brief(choice.Provider))
	}
	if len(choice.Model) > maxModelName {
		return refusal.New(refusal.Invalid, "the model's name has %d bytes; use at most %d", len(choice.Model), maxModelName)
	}
	return nil
}

// answerToReplace gives the turn of an answer's newest version.
func answerToReplace(t record.Thread, answer *record.Entry) (*record.Turn, error) {
	if answer.Stall != "" {
		return nil, refusal.New(refusal.Invalid, "this is a stall, not an answer; retry its thread instead")
	}
	if answer.Kind != record.Deliver || t.Entry(record.SeqOf(t.Room.ID, answer.RefersTo)).Mode != record.Direct {
		return nil, refusal.New(refusal.Invalid, "only a crow's answer to a direct request can be asked for again; edit the question instead")
	}
	request := t.Entry(record.SeqOf(t.Room.ID, answer.RefersTo))
	switch standing := turns.Standing(t, request); {
	case request.Erased || t.Root().Erased:
		return nil, refusal.New(refusal.Invalid, "the question is erased, so it cannot be answered again; post it anew")
	case t.Root().Until != 0:
		return nil, refusal.New(refusal.Conflict, "the question has been edited since; ask again on the answer to the edit")
	case t.Entry(standing.Answer).Kind != record.Deliver:
		return nil, refusal.New(refusal.Conflict, "the question has been passed on since; ask again on the answer to that")
	default:
		return standing, nil
	}
}
