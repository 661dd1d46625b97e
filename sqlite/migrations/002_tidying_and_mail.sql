-- +goose Up

-- Rooms that are gone, and whose rows are still being removed.
CREATE TABLE deleted_rooms (id INTEGER PRIMARY KEY);

-- From next_page on, the file's pages may hold erased text; 0 is none. A migration that rewrites rows
-- with text sets it to 1.
CREATE TABLE scrub (next_page INTEGER NOT NULL);
INSERT INTO scrub VALUES (1);

-- What other processes' commits have to tell the one that runs the turns.
CREATE TABLE mail (id INTEGER PRIMARY KEY, doc TEXT NOT NULL);
