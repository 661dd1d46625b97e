-- +goose Up

DROP TABLE search;

-- private: the rows may hold text that must leave the files. upload: the path of the document that
-- is being written under these ids.
ALTER TABLE litter RENAME TO garbage;
ALTER TABLE garbage ADD COLUMN private boolean NOT NULL DEFAULT TRUE;
ALTER TABLE garbage ADD COLUMN upload bytea;

ALTER TABLE segments RENAME COLUMN shelf TO corpus;
ALTER TABLE stale RENAME COLUMN shelf TO corpus;

-- Turns from before version 3 do not say who posted their thread. Only unclosed ones are asked that.
-- The author is cut out first, since PostgreSQL reads no field of a JSON text that has a NUL anywhere.
UPDATE turns SET person = substring(doc FROM '"author":("(?:[^"\\]|\\.)*")')::json #>> '{}'
FROM messages WHERE id = thread AND state < 2 AND person = '';
