-- +goose Up

-- A turn for one of a step's items reads neither the other items' turns nor the list of all parts, which
-- therefore stands apart from its message's doc. An older message keeps that list in its doc.
ALTER TABLE messages ADD COLUMN parts TEXT;
CREATE INDEX turns_items ON turns (thread, item, step) WHERE step <> '';

-- A step can have thousands of turns, so its own are looked for by item.
DROP TRIGGER turns_unique;
-- +goose StatementBegin
CREATE TRIGGER turns_unique BEFORE INSERT ON turns BEGIN
    SELECT RAISE(FAIL, 'the thread has this turn already') FROM turns
    WHERE new.step = '' AND thread = new.thread AND request = new.request AND step = '' AND item = new.item
        AND crow = new.crow AND purpose = new.purpose AND round = new.round AND retry = new.retry;
    SELECT RAISE(FAIL, 'the thread has this turn already') FROM turns INDEXED BY turns_items
    WHERE step <> '' AND thread = new.thread AND request = new.request AND step = new.step AND item = new.item
        AND crow = new.crow AND purpose = new.purpose AND round = new.round AND retry = new.retry;
END;
-- +goose StatementEnd

-- The text of each part that was cut from a longer one, so that its turn reads no more than that. place
-- counts a message's parts from 1. document: the one that it was cut from, or 0 for an attachment.
CREATE TABLE part_texts (message INTEGER NOT NULL, place INTEGER NOT NULL, document INTEGER NOT NULL, text BLOB NOT NULL, PRIMARY KEY (message, place));
CREATE INDEX part_texts_document ON part_texts (document);
