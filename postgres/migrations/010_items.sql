-- +goose Up

-- A turn for one of a step's items reads neither the other items' turns nor the list of all parts, which
-- therefore stands apart from its message's doc. An older message keeps that list in its doc.
ALTER TABLE messages ADD COLUMN parts text;
CREATE INDEX turns_items ON turns (thread, item, step) WHERE step <> '';

-- The text of each part that was cut from a longer one, so that its turn reads no more than that. place
-- counts a message's parts from 1. document: the one that it was cut from, or 0 for an attachment.
CREATE TABLE part_texts (message bigint, place bigint, document bigint NOT NULL, text bytea NOT NULL, PRIMARY KEY (message, place));
CREATE INDEX part_texts_document ON part_texts (document);
