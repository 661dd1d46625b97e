package catalog

import (
	"slices"

	"crows.example/crows/internal/rules/record"
	"crows.example/crows/internal/rules/words"
)

// NestPatch is a change to a nest. A nil field stays as it is. Members and People replace a list,
// and so undo what others have changed since it was read; adding and removing do not.
type NestPatch struct {
	Name     *string   `json:"name,omitempty"`
	Members  *[]string `json:"members,omitempty"`
	Brief    *string   `json:"brief,omitempty"`
	People   *[]string `json:"people,omitempty"`
	Quiet    *bool     `json:"quiet,omitempty"`
	Handoffs *bool     `json:"handoffs,omitempty"`

	// Adding a name that is there, or removing one that is not, changes nothing.
	AddMembers    *[]string `json:"add_members,omitempty"`
	RemoveMembers *[]string `json:"remove_members,omitempty"`
	AddPeople     *[]string `json:"add_people,omitempty"`
	RemovePeople  *[]string `json:"remove_people,omitempty"`
}

func (p NestPatch) apply(nest *record.Nest) {
	patchField(&nest.Name, p.Name)
	patchField(&nest.Members, p.Members)
	patchField(&nest.Brief, p.Brief)
	patchField(&nest.People, p.People)
	patchField(&nest.Quiet, p.Quiet)
	patchField(&nest.Handoffs, p.Handoffs)
	patchNames(&nest.Members, p.AddMembers, p.RemoveMembers)
	patchNames(&nest.People, p.AddPeople, p.RemovePeople)
}

// CrowPatch is a change to a crow. A nil field stays as it is.
type CrowPatch struct {
	Homes

	Name        *string   `json:"name,omitempty"` // renames it, as RenameCrow does
	Prompt      *string   `json:"prompt,omitempty"`
	Lens        *string   `json:"lens,omitempty"`
	Strengths   *[]string `json:"strengths,omitempty"`
	Provider    *string   `json:"provider,omitempty"`
	Model       *string   `json:"model,omitempty"`
	Temperature *float64  `json:"temperature,omitempty"`
	Effort      *string   `json:"effort,omitempty"`
	Tools       *[]string `json:"tools,omitempty"`

	DefaultTemperature bool `json:"default_temperature,omitempty"` // drops the crow's own
}

func (p CrowPatch) apply(crow *record.Crow) {
	patchField(&crow.Prompt, p.Prompt)
	patchField(&crow.Lens, p.Lens)
	patchField(&crow.Strengths, p.Strengths)
	patchField(&crow.Provider, p.Provider)
	patchField(&crow.Model, p.Model)
	patchField(&crow.Effort, p.Effort)
	patchField(&crow.Tools, p.Tools)
	if p.Temperature != nil || p.DefaultTemperature {
		crow.Temperature = p.Temperature
	}
}

func patchField[T any](field, value *T) {
	if value != nil {
		*field = *value
	}
}

// patchNames may leave a name in the list twice, since putNest drops repeats.
func patchNames(list, add, remove *[]string) {
	if remove != nil {
		*list = slices.DeleteFunc(slices.Clone(*list), func(name string) bool { return words.Has(*remove, name) })
	}
	if add != nil {
		*list = slices.Concat(*list, *add)
	}
}
