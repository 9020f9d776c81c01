-- +goose Up
CREATE TABLE nodes (key TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT, WITHOUT ROWID;
CREATE TABLE timelines (
    job TEXT NOT NULL, node TEXT NOT NULL, user TEXT NOT NULL, at INTEGER NOT NULL, record TEXT NOT NULL,
    PRIMARY KEY (job, node, user)
) STRICT;
CREATE INDEX timelines_by_time ON timelines (at);
