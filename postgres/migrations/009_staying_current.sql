-- +goose Up

-- What every crow is told about the team, in order. message: the one that a part was remembered from, or 0.
CREATE TABLE about (n bigint PRIMARY KEY, message bigint NOT NULL, text bytea NOT NULL);
INSERT INTO locks VALUES ('about');

-- The documents as they were at a schedule's last post, if it looks for changes.
ALTER TABLE schedules ADD COLUMN seen text NOT NULL DEFAULT 'null';
