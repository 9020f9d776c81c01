-- +goose Up
CREATE TABLE shelves (key TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT;
