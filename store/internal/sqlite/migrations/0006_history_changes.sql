-- +goose Up
CREATE TABLE history_changes (
    number INTEGER PRIMARY KEY, nonce INTEGER NOT NULL, user TEXT NOT NULL, ended_from INTEGER NOT NULL, ended_to INTEGER NOT NULL
) STRICT;
-- With a first entry, the first write after an upgrade does not look like a restore.
INSERT INTO history_changes VALUES (1, random(), '', 0, 0);
