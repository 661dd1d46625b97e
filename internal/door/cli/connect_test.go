package cli_test

import "testing"

func TestOnlyTheServerNeedsTheVariablesOfItsNotices(t *testing.T) {
	d := newDesk(t)
	d.write("crows.yaml", `notify: [{url: "${SLACK_URL}"}]`)
	server, _ := d.with("SLACK_URL", d.model.URL).serve()
	d.run("nest", "list")
	server.stop()
	d.refuses("SLACK_URL, which is not set", "nest", "list")
}
