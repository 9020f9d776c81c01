-- +goose Up
CREATE TABLE history (
    user TEXT NOT NULL, ended INTEGER NOT NULL, id TEXT NOT NULL, started INTEGER NOT NULL, record BLOB NOT NULL,
    PRIMARY KEY (user, ended, id, started)
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX history_by_attempt ON history (id, started, user);
CREATE TABLE scripts (key TEXT PRIMARY KEY, source BLOB NOT NULL) STRICT;
CREATE TABLE priors (key TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT, WITHOUT ROWID;
