-- +goose Up

-- A turn for one of a step's items reads neither the other items' turns nor the list of all parts, which
-- therefore stands apart from its message's doc. An older message keeps that list in its doc.
ALTER TABLE messages ADD COLUMN parts text;
CREATE INDEX turns_items ON turns (thread, item, step) WHERE step <> '';
