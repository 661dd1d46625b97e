-- +goose Up

-- What every crow is told about the team, in order. message: the one that a part was remembered from, or 0.
CREATE TABLE about (n INTEGER PRIMARY KEY, message INTEGER NOT NULL, text BLOB NOT NULL);

-- The documents as they were at a schedule's last post, if it looks for changes.
ALTER TABLE schedules ADD COLUMN seen TEXT NOT NULL DEFAULT 'null';
