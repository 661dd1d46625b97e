package httpapi_test

// The topics' rows of the access table.
func init() {
	add := func(route string, right right, owner int, body string) {
		row := access[0]
		row.route, row.right, row.owner, row.body, row.name = route, right, owner, body, "Hugin"
		access = append(append(access[:0:0], row), access...)
	}
	add("POST nests/{nest}/topics", inTheNest, 201, `{}`)
	add("GET nests/{nest}/topics", inTheNest, 200, "")
	add("GET nests/{nest}/topics/{id}", inTheNest, 404, "")
	add("PATCH nests/{nest}/topics/{id}", inTheNest, 404, `{"title":"x"}`)
	add("DELETE nests/{nest}/topics/{id}", inTheNest, 404, "")
	add("GET nests/{nest}/messages/{id}/reasoning", inTheNest, 200, "")
	add("POST nests/{nest}/messages/{id}/again", ownersNest, 422, "")
	add("POST crows/{name}/rename", ownerOnly, 200, `{"name":"Hugin"}`)
}
