package sqlstore

import "crows.example/crows/internal/rules/record"

const (
	selectAbout = `SELECT message, text FROM about ORDER BY n`
	aboutLock   = `locks WHERE name = 'about'`
)

func readAboutPart(row Row, part *record.AboutPart) error {
	var (
		message Key
		text    []byte
	)
	err := row.Scan(&message, &text)
	part.Room, part.Seq = Split(message)
	part.Text = string(text)
	return err
}

// About implements store.Team.
func (tx Tx) About() (record.About, error) {
	if err := tx.Lock(aboutLock); err != nil {
		return nil, err
	}
	return All(tx, readAboutPart, selectAbout)
}

// PutAbout implements store.Team.
func (tx Tx) PutAbout(about record.About) error {
	tx.Erased()
	err := tx.Exec(`DELETE FROM about`)
	for n := 0; n < len(about) && err == nil; n++ {
		err = tx.Exec(`INSERT INTO about (n, message, text) VALUES ($1, $2, $3)`, n, KeyOf(about[n].Room, about[n].Seq), []byte(about[n].Text))
	}
	return err
}

// forgetRemembered removes the parts that came from the messages with keys from first to last.
func (tx Tx) forgetRemembered(first, last Key) error {
	const parts = ` FROM about WHERE message BETWEEN $1 AND $2`
	if err := tx.Lock(aboutLock+` AND EXISTS (SELECT 1`+parts+`)`, first, last); err != nil {
		return err
	}
	return tx.Exec(`DELETE`+parts, first, last)
}
