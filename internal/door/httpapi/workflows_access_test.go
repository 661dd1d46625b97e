package httpapi_test

// The workflows' rows of the access table.
func init() {
	add := func(route string, r right, owner int, name, body string) {
		row := access[0]
		row.route, row.right, row.owner, row.name, row.body = route, r, owner, name, body
		access = append(access, row)
	}
	add("GET workflows", signedIn, 200, "", "")
	add("GET workflows/{name}", signedIn, 200, "write", "")
	add("PUT workflows/{name}", ownerOnly, 200, "greet", greeting)
	add("DELETE workflows/{name}", ownerOnly, 204, "greet", "")
	for i := range access {
		if access[i].route == "GET approvals" {
			access[i].right = signedIn
		}
	}
}
