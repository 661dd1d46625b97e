-- +goose Up

-- Each id here is room << 32 | number. A room's documents, passages, chunks and blocks take their
-- numbers from one count, so that none is used twice. model and embedded say which model has embedded
-- the room's messages, or a document's passages, and up to which number.
CREATE TABLE numbers (room bigint PRIMARY KEY, last bigint NOT NULL, model bigint NOT NULL DEFAULT 0, embedded bigint NOT NULL DEFAULT 0);

CREATE TABLE documents (id bigint PRIMARY KEY, path bytea NOT NULL, doc text NOT NULL, last bigint NOT NULL, model bigint NOT NULL DEFAULT 0, embedded bigint NOT NULL DEFAULT 0);
CREATE UNIQUE INDEX documents_path ON documents ((id >> 32), path);
CREATE TABLE chunks (id bigint PRIMARY KEY, data bytea NOT NULL);
CREATE TABLE passages (id bigint PRIMARY KEY, document bigint NOT NULL, at bytea NOT NULL, text bytea NOT NULL);

-- The search index of each shelf: 0 is messages, 1 passages. A segment's id is its first block's.
CREATE TABLE segments (id bigint PRIMARY KEY, shelf bigint NOT NULL, doc text NOT NULL);
CREATE TABLE blocks (id bigint PRIMARY KEY, data bytea NOT NULL);

CREATE TABLE message_vectors (id bigint PRIMARY KEY, model bigint NOT NULL, scope bigint NOT NULL, data bytea NOT NULL);
CREATE TABLE passage_vectors (id bigint PRIMARY KEY, model bigint NOT NULL, scope bigint NOT NULL, data bytea NOT NULL);

-- Texts, from id's number up to high, that have changed or gone since they were indexed.
CREATE TABLE stale (id bigint NOT NULL, shelf bigint NOT NULL, high bigint NOT NULL, times bigint NOT NULL, PRIMARY KEY (id, shelf));

-- Ids, up to high, whose rows nothing refers to. They are removed once due has passed.
CREATE TABLE litter (id bigint PRIMARY KEY, high bigint NOT NULL, due bigint NOT NULL);

-- Servers of the format before still write to their own index during an upgrade. It keeps nothing.
TRUNCATE search;
CREATE RULE search_unused AS ON INSERT TO search DO INSTEAD NOTHING;
