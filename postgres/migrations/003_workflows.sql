-- +goose Up

-- A workflow's turns differ by step and item. person is who posted the thread.
ALTER TABLE turns
    ADD COLUMN step text NOT NULL DEFAULT '',
    ADD COLUMN item bigint NOT NULL DEFAULT 0,
    ADD COLUMN person text NOT NULL DEFAULT '',
    DROP CONSTRAINT turns_thread_request_crow_purpose_round_retry_key,
    ADD CONSTRAINT turns_unique UNIQUE (thread, request, step, item, crow, purpose, round, retry);

CREATE TABLE workflows (name bytea PRIMARY KEY, doc text NOT NULL);

ALTER TABLE spends ADD COLUMN unpriced bigint NOT NULL DEFAULT 0;
UPDATE spends SET unpriced = calls WHERE cost = 0;
