-- +goose Up

-- Every table and index that a commit touches costs it a page, so the hot ones are few.
-- A "doc" is JSON, a time is in microseconds since 1970, and a "name" is in its folded form.

CREATE TABLE catalog (version INTEGER NOT NULL);
INSERT INTO catalog VALUES (0);

CREATE TABLE crows (name BLOB NOT NULL PRIMARY KEY, doc TEXT NOT NULL);
CREATE TABLE people (name BLOB NOT NULL PRIMARY KEY, doc TEXT NOT NULL);

CREATE TABLE rooms (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    name   BLOB NOT NULL UNIQUE,
    hidden INTEGER NOT NULL,
    doc    TEXT NOT NULL
);

CREATE TABLE messages (
    id       INTEGER PRIMARY KEY, -- room << 32 | seq
    at       INTEGER NOT NULL,
    history  INTEGER NOT NULL,
    pinned   INTEGER NOT NULL,
    post_key BLOB,
    doc      TEXT NOT NULL,
    body     BLOB NOT NULL
);
CREATE INDEX messages_history ON messages (history) WHERE history = TRUE;
CREATE INDEX messages_pinned ON messages (pinned) WHERE pinned = TRUE;
CREATE UNIQUE INDEX messages_post_key ON messages (post_key, id >> 32) WHERE post_key IS NOT NULL;

CREATE TABLE files (
    message INTEGER NOT NULL,
    n       INTEGER NOT NULL,
    doc     TEXT NOT NULL,
    text    BLOB NOT NULL,
    data    BLOB,
    PRIMARY KEY (message, n)
);

CREATE TABLE turns (
    thread    INTEGER NOT NULL, -- the id of its first message
    n         INTEGER NOT NULL,
    request   INTEGER NOT NULL,
    crow      TEXT NOT NULL,
    purpose   TEXT NOT NULL,
    round     INTEGER NOT NULL,
    retry     INTEGER NOT NULL,
    opened_at INTEGER NOT NULL,
    epoch     INTEGER NOT NULL,
    state     INTEGER NOT NULL, -- 0 held, 1 open, 2 closed
    answer    INTEGER NOT NULL,
    calls     INTEGER NOT NULL,
    funded    INTEGER NOT NULL,
    parked    INTEGER NOT NULL,
    work      TEXT NOT NULL,
    PRIMARY KEY (thread, n)
) WITHOUT ROWID;
CREATE INDEX turns_unclosed ON turns (thread, n, state) WHERE state < 2;

-- A unique index in all but cost: a thread's turns are few, and lie side by side.
-- +goose StatementBegin
CREATE TRIGGER turns_unique BEFORE INSERT ON turns BEGIN
    SELECT RAISE(FAIL, 'the thread has this turn already') FROM turns
    WHERE thread = new.thread AND request = new.request AND crow = new.crow
        AND purpose = new.purpose AND round = new.round AND retry = new.retry;
END;
-- +goose StatementEnd

CREATE TABLE prompts (
    room INTEGER NOT NULL,
    hash BLOB NOT NULL,
    text BLOB NOT NULL,
    PRIMARY KEY (room, hash)
);

CREATE TABLE calls (
    thread INTEGER NOT NULL,
    n      INTEGER NOT NULL,
    epoch  INTEGER NOT NULL,
    number INTEGER NOT NULL,
    prompt BLOB NOT NULL,
    facts  TEXT NOT NULL,
    output TEXT NOT NULL,
    PRIMARY KEY (thread, n, epoch, number)
);

CREATE TABLE spends (
    day             TEXT NOT NULL,
    nest            TEXT NOT NULL,
    crow            TEXT NOT NULL,
    person          TEXT NOT NULL,
    calls           INTEGER NOT NULL,
    input_tokens    INTEGER NOT NULL,
    output_tokens   INTEGER NOT NULL,
    cost            REAL NOT NULL,
    reserved_tokens INTEGER NOT NULL,
    reserved_cost   REAL NOT NULL,
    PRIMARY KEY (day, nest, crow, person)
) WITHOUT ROWID;

-- The search index, by the id of a message. Crows cuts the terms; FTS5 only splits them at spaces.
CREATE VIRTUAL TABLE search USING fts5 (terms, content = '', columnsize = 0, detail = none, tokenize = ascii);
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);

-- How far the search index has read each room.
CREATE TABLE indexed (room INTEGER PRIMARY KEY, seq INTEGER NOT NULL);
