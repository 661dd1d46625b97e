package httpapi_test

import (
	"slices"
	"testing"

	"crows.example/crows/internal/testkit/sitetest"
)

// The rows of the access table for schedules, hooks and notices. They come before the nest is deleted.
func init() {
	rows := access[:0:0]
	add := func(route string, r right, owner int, body string) {
		row := access[0]
		row.route, row.right, row.owner, row.name, row.body = route, r, owner, "news", body
		rows = append(rows, row)
	}
	add("PUT nests/{nest}/schedules/{name}", ownersNest, 200, `{"cron":"@yearly","post":{"body":"hi","kind":"say"}}`)
	add("POST nests/{nest}/schedules/{name}/run", ownersNest, 201, "")
	add("GET nests/{nest}/schedules", ownersNest, 200, "")
	add("GET nests/{nest}/schedules/{name}", ownersNest, 200, "")
	add("PATCH nests/{nest}/schedules/{name}", ownersNest, 200, `{"paused":true}`)
	add("DELETE nests/{nest}/schedules/{name}", ownersNest, 204, "")
	add("PUT nests/{nest}/hooks/{name}", ownersNest, 200, `{"post":{"body":"Review it","workflow":"review"}}`)
	add("GET nests/{nest}/hooks", ownersNest, 200, "")
	add("DELETE nests/{nest}/hooks/{name}", ownersNest, 204, "")
	add("GET notices", ownerOnly, 200, "")
	add("POST notices/{id}/retry", ownerOnly, 404, "")
	add("DELETE notices/{id}", ownerOnly, 404, "")
	access = slices.Insert(access, 1, rows...)
}

func TestAScheduleIsCheckedWhenItIsSaved(t *testing.T) {
	owner := sitetest.New(t)
	for body, why := range map[string]string{
		`{"cron":"61 * * * *","post":{"body":"hi"}}`:                    "five fields",
		`{"cron":"@daily","timezone":"Mars","post":{"body":"hi"}}`:      "IANA",
		`{"cron":"@daily","post":{"body":"@Nobody hi"}}`:                "unknown_crow",
		`{"cron":"@daily","post":{"body":" "}}`:                         "blank",
		`{"cron":"@daily","post":{"body":"hi","workflow":"review"}}`:    "file",
		`{"cron":"@daily","post":{"body":"hi","refers_to":"n1m9"}}`:     "no message",
		`{"cron":"@daily","post":{"body":"hi","schedule":"a forgery"}}`: "schedule",
	} {
		owner.Do("PUT nests/n/schedules/news", body).Want(422, why)
	}
	owner.Do("GET nests/n/schedules", nil).Want(200, `"schedules":[]`)

	saved := owner.Do("PUT nests/n/schedules/news", `{"cron":"@yearly","post":{"body":"hi"}}`).Want(200, `"timezone":"UTC"`).Text()
	owner.Do("PUT nests/n/schedules/NEWS", saved).Want(200, saved)
}
