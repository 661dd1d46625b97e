-- +goose Up

-- Servers of the format before go on running during an upgrade, so nothing here may hinder them.

-- Rooms that are gone, and whose rows are still being removed.
CREATE TABLE deleted_rooms (id bigint PRIMARY KEY);

-- Within a room, people take slots in rotation.
ALTER TABLE queue ADD COLUMN people jsonb;
ALTER TABLE tickets ADD COLUMN person text NOT NULL DEFAULT '';
