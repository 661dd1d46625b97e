-- +goose Up

CREATE TABLE topics (
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    room    INTEGER NOT NULL,
    deleted INTEGER NOT NULL, -- and its messages are still being erased
    doc     TEXT NOT NULL
);
CREATE INDEX topics_room ON topics (room);

ALTER TABLE messages ADD COLUMN place INTEGER; -- in a topic: -topic << 32 | seq
CREATE INDEX messages_place ON messages (coalesce(place, id));
DROP INDEX messages_history;
CREATE INDEX messages_history ON messages (coalesce(place, id)) WHERE history = TRUE;
