package sqlstore

import (
	"encoding/json"

	"crows.example/crows/internal/rules/record"
)

// A message in a topic has a second key, its place, which is made like its Key but with the topic's
// store.LogOf for the room. Each topic and each main log is thus one range of an index on this expression.
const place = `coalesce(place, id)`

const selectTopics = `SELECT id, deleted, doc, coalesce((
	SELECT max(coalesce(m.place, m.id)) FROM messages m
	WHERE coalesce(m.place, m.id) > (0 - topics.id) << 32 AND coalesce(m.place, m.id) < (1 - topics.id) << 32), 0) FROM topics `

func readTopic(row Row, topic *record.StoredTopic) error {
	var (
		n    int64
		doc  []byte
		last Key
	)
	if err := row.Scan(&n, &topic.Deleted, &doc, &last); err != nil {
		return err
	}
	err := json.Unmarshal(doc, topic)
	topic.ID = record.TopicID(n)
	_, topic.LastSeq = Split(last)
	return err
}

// Topics implements store.Topics.
func (tx Tx) Topics(room int64) ([]record.StoredTopic, error) {
	return All(tx, readTopic, selectTopics+`WHERE room = $1 ORDER BY id`, room)
}

// CountTopics implements store.Topics.
func (tx Tx) CountTopics(room int64) (int, error) {
	return Value[int](tx, `SELECT count(*) FROM topics WHERE room = $1 AND NOT deleted`, room)
}

// Topic implements store.Topics.
func (tx Tx) Topic(room int64, id string) (*record.StoredTopic, error) {
	return only(All(tx, readTopic, selectTopics+`WHERE room = $1 AND id = $2`, room, record.TopicNumber(id)))
}

// PutTopic implements store.Topics.
func (tx Tx) PutTopic(room int64, topic *record.StoredTopic) error {

	if topic.Deleted { // and its title is gone
		tx.Erased()
	}
	if topic.ID != "" {
		return tx.put(topic, `UPDATE topics SET deleted = $2, doc = $3 WHERE id = $1`, record.TopicNumber(topic.ID), topic.Deleted)
	}
	if err := tx.put(topic, `INSERT INTO topics (room, deleted, doc) VALUES ($1, FALSE, $2)`, room); err != nil {
		return err
	}
	n, err := Value[int64](tx, `SELECT max(id) FROM topics WHERE room = $1`, room)
	topic.ID = record.TopicID(n)
	return err
}

// RemoveTopic implements store.Topics.
func (tx Tx) RemoveTopic(id string) error {
	if err := tx.Exec(`DELETE FROM marks WHERE room = $1`, -record.TopicNumber(id)); err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM topics WHERE id = $1`, record.TopicNumber(id))
}
