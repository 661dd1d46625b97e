-- +goose Up

-- Background work.
CREATE TABLE jobs (
    kind    TEXT NOT NULL,
    name    TEXT NOT NULL,
    version INTEGER NOT NULL,
    room    INTEGER NOT NULL,
    doc     TEXT NOT NULL,
    PRIMARY KEY (kind, name)
);
CREATE INDEX jobs_by_room ON jobs (room);

CREATE TABLE schedules (room INTEGER NOT NULL, name BLOB NOT NULL, doc TEXT NOT NULL, PRIMARY KEY (room, name));

CREATE TABLE hooks (room INTEGER NOT NULL, name BLOB NOT NULL, id TEXT NOT NULL UNIQUE, doc TEXT NOT NULL, PRIMARY KEY (room, name));

-- +goose StatementBegin
CREATE TRIGGER unattended_go_with_room AFTER DELETE ON rooms BEGIN
    DELETE FROM jobs WHERE room = old.id;
    DELETE FROM schedules WHERE room = old.id;
    DELETE FROM hooks WHERE room = old.id;
END;
-- +goose StatementEnd
