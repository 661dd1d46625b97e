package httpapi_test

import (
	"testing"

	"crows.example/crows"
	"crows.example/crows/internal/testkit/sitetest"
	"crows.example/crows/internal/testkit/want"
)

func TestTopics(t *testing.T) {
	site := sitetest.New(t)
	topic := sitetest.JSON[crows.Topic](site.Do("POST nests/n/topics", nil).Want(201, `"title":""`))
	ask(site, crows.Post{Body: "@Hugin about quinces"})
	answer := ask(site, crows.Post{Body: "@Hugin about medlars", Topic: topic.ID}).Replies[0]
	site.Do("GET nests/n/topics", nil).Want(200, `"title":"about medlars"`, `"last_seq":4`)
	want.Holds(t, site.Do("GET nests/n/messages?topic="+topic.ID, nil).Want(200).Text(), "medlars", "!quinces")
	want.Holds(t, site.Do("GET nests/n/messages?topic=main", nil).Want(200).Text(), "quinces", "!medlars")
	site.Do("POST nests/n/messages/"+answer.ID+"/again?wait=1m", nil).Want(200, `"replaces":"`+answer.ID+`"`)
	site.Do("POST nests/n/messages/"+answer.ID+"/again?wait=1m", `{"model":"large"}`).Want(200, `"model":"large"`)
	site.Do("POST nests/n/topics", `{"from":"nothing"}`).Want(422, "has no message")
	site.Do("PATCH nests/n/topics/"+topic.ID, `{"title":"Fruit"}`).Want(200, `"title":"Fruit"`)
	site.Person("ada", "n").Do("DELETE nests/n/topics/"+topic.ID, nil).Want(403)
	site.Do("DELETE nests/n/topics/"+topic.ID, nil).Want(204)
	want.Holds(t, site.Do("GET nests/n/messages", nil).Want(200).Text(), "quinces", "!medlars")
	site.Do("GET nests/n/messages?topic="+topic.ID, nil).Want(404, "has no topic")
}
