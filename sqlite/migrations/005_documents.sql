-- +goose Up

-- Each id here is room << 32 | number. A room's documents, passages, chunks and blocks take their
-- numbers from one count, so that none is used twice. model and embedded say which model has embedded
-- the room's messages, or a document's passages, and up to which number.
CREATE TABLE numbers (room INTEGER PRIMARY KEY, last INTEGER NOT NULL, model INTEGER NOT NULL DEFAULT 0, embedded INTEGER NOT NULL DEFAULT 0);

CREATE TABLE documents (id INTEGER PRIMARY KEY, path BLOB NOT NULL, doc TEXT NOT NULL, last INTEGER NOT NULL, model INTEGER NOT NULL DEFAULT 0, embedded INTEGER NOT NULL DEFAULT 0);
CREATE UNIQUE INDEX documents_path ON documents ((id >> 32), path);
CREATE TABLE chunks (id INTEGER PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE passages (id INTEGER PRIMARY KEY, document INTEGER NOT NULL, at BLOB NOT NULL, text BLOB NOT NULL);

-- The search index of each shelf: 0 is messages, 1 passages. A segment's id is its first block's.
CREATE TABLE segments (id INTEGER PRIMARY KEY, shelf INTEGER NOT NULL, doc TEXT NOT NULL);
CREATE TABLE blocks (id INTEGER PRIMARY KEY, data BLOB NOT NULL);

CREATE TABLE message_vectors (id INTEGER PRIMARY KEY, model INTEGER NOT NULL, scope INTEGER NOT NULL, data BLOB NOT NULL);
CREATE TABLE passage_vectors (id INTEGER PRIMARY KEY, model INTEGER NOT NULL, scope INTEGER NOT NULL, data BLOB NOT NULL);

-- Texts, from id's number up to high, that have changed or gone since they were indexed.
CREATE TABLE stale (id INTEGER NOT NULL, shelf INTEGER NOT NULL, high INTEGER NOT NULL, times INTEGER NOT NULL, PRIMARY KEY (id, shelf));

-- Ids, up to high, whose rows nothing refers to. They are removed once due has passed.
CREATE TABLE litter (id INTEGER PRIMARY KEY, high INTEGER NOT NULL, due INTEGER NOT NULL);

DROP TABLE search;
DROP TABLE indexed;
