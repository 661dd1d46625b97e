package store

import "crows.example/crows/internal/rules/record"

// Topics holds the topics of rooms. They go when their room does. A Write has locked the room.
type Topics interface {
	// Topics gives a room's topics, deleted ones too, oldest first.
	Topics(room int64) ([]record.StoredTopic, error)
	// CountTopics counts those that are not deleted, without reading them.
	CountTopics(room int64) (int, error)
	// Topic gives one of them, or ErrNotFound.
	Topic(room int64, id string) (*record.StoredTopic, error)
	// PutTopic creates a topic whose ID is empty, and sets one that was never used. Otherwise it replaces.
	PutTopic(room int64, topic *record.StoredTopic) error
	// RemoveTopic removes a topic's record, and leaves its messages.
	RemoveTopic(id string) error
}

// LogOf gives the number of a topic's log, which is negative so that it differs from every room's id.
// For an id that is no topic's it gives the room's id, which stands for the room's main log.
func LogOf(room int64, topic string) int64 {
	if n := record.TopicNumber(topic); n > 0 {
		return -n
	}
	return room
}
