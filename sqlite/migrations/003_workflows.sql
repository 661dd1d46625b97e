-- +goose Up

-- A workflow's turns differ by step and item. person is who posted the thread.
ALTER TABLE turns ADD COLUMN step TEXT NOT NULL DEFAULT '';
ALTER TABLE turns ADD COLUMN item INTEGER NOT NULL DEFAULT 0;
ALTER TABLE turns ADD COLUMN person TEXT NOT NULL DEFAULT '';

DROP TRIGGER turns_unique;
-- +goose StatementBegin
CREATE TRIGGER turns_unique BEFORE INSERT ON turns BEGIN
    SELECT RAISE(FAIL, 'the thread has this turn already') FROM turns
    WHERE thread = new.thread AND request = new.request AND step = new.step AND item = new.item
        AND crow = new.crow AND purpose = new.purpose AND round = new.round AND retry = new.retry;
END;
-- +goose StatementEnd

CREATE TABLE workflows (name BLOB NOT NULL PRIMARY KEY, doc TEXT NOT NULL);

ALTER TABLE spends ADD COLUMN unpriced INTEGER NOT NULL DEFAULT 0;
UPDATE spends SET unpriced = calls WHERE cost = 0;
