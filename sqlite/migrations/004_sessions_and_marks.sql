-- +goose Up

-- A signed-in browser. Its secret is in its cookie alone.
CREATE TABLE sessions (
    hash       TEXT NOT NULL PRIMARY KEY,
    person     BLOB NOT NULL,
    expires_at INTEGER NOT NULL,
    doc        TEXT NOT NULL
);

-- How far each person has read each room.
CREATE TABLE marks (
    person BLOB NOT NULL,
    room   INTEGER NOT NULL,
    seq    INTEGER NOT NULL,
    PRIMARY KEY (person, room)
);

-- Until now only browsers knew, so what is there counts as read.
INSERT INTO marks (person, room, seq)
SELECT readers.name, rooms.id, coalesce((
    SELECT max(m.id) & 4294967295 FROM messages m WHERE m.id > rooms.id << 32 AND m.id < (rooms.id + 1) << 32), 0)
FROM rooms, (SELECT name FROM people UNION ALL SELECT CAST('owner' AS BLOB)) readers
WHERE NOT rooms.hidden;

-- A nest's usage is kept under "id/name". What bears no living nest's name stays as it is.
UPDATE spends SET nest = rooms.id || '/' || spends.nest
FROM rooms WHERE NOT rooms.hidden AND spends.nest = json_extract(rooms.doc, '$.name');
