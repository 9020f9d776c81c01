-- +goose Up
ALTER TABLE alerts ADD COLUMN cluster TEXT NOT NULL DEFAULT '';
CREATE INDEX alerts_by_cluster ON alerts (cluster, at);
