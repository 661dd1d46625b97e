-- +goose Up

-- Background work. server, claim and offered_at are as in turns.
CREATE TABLE jobs (
    kind       text NOT NULL,
    name       text COLLATE "C" NOT NULL,
    version    bigint NOT NULL,
    room       bigint NOT NULL,
    doc        text NOT NULL,
    server     bigint,
    claim      bigint,
    offered_at timestamptz,
    PRIMARY KEY (kind, name)
);
CREATE INDEX jobs_by_room ON jobs (room);

CREATE TABLE schedules (room bigint NOT NULL, name bytea NOT NULL, doc text NOT NULL, PRIMARY KEY (room, name));

CREATE TABLE hooks (room bigint NOT NULL, name bytea NOT NULL, id text NOT NULL UNIQUE, doc text NOT NULL, PRIMARY KEY (room, name));

-- A trigger also serves a server of the format before, which deletes a nest during an upgrade.
-- +goose StatementBegin
CREATE FUNCTION unattended_go_with_room() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
    DELETE FROM jobs WHERE room = old.id;
    DELETE FROM schedules WHERE room = old.id;
    DELETE FROM hooks WHERE room = old.id;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER unattended_go_with_room AFTER DELETE ON rooms FOR EACH ROW EXECUTE FUNCTION unattended_go_with_room();
