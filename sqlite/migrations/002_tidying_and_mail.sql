-- +goose Up

-- Rooms that are gone, and whose rows are still being removed.
CREATE TABLE deleted_rooms (id INTEGER PRIMARY KEY);

-- What is left to do before no erased text lingers; 0 is nothing. A migration that rewrites rows
-- with text sets next_page to 1.
CREATE TABLE scrub (
    next_page  INTEGER NOT NULL, -- from here on, the file's pages may be stained
    next_merge INTEGER NOT NULL  -- the argument of the search index's next merge
);
INSERT INTO scrub VALUES (1, 0);

-- Terms of erased messages that are yet to be wiped from the search index, a few in each row.
CREATE TABLE stale_terms (id INTEGER PRIMARY KEY, message INTEGER NOT NULL, terms TEXT NOT NULL);

-- What other processes' commits have to tell the one that runs the turns.
CREATE TABLE mail (id INTEGER PRIMARY KEY, doc TEXT NOT NULL);
