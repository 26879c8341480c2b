DROP VIEW clock;
CREATE VIEW clock AS SELECT CAST(unixepoch('subsec') * 1000 AS BIGINT) AS now;

-- Work that any replica may take. A row stays when its job ends, to say how it ended and when it is next due.
CREATE TABLE jobs (
    subject       BIGINT NOT NULL,           -- the id of what it is for
    kind          TEXT NOT NULL,             -- training, renewal
    status        TEXT NOT NULL,             -- queued, running, done, failed, canceled
    lane          BIGINT NOT NULL,           -- its size class
    deferred      BIGINT NOT NULL DEFAULT 0, -- 1 if nobody ordered it, so that it lets orders pass
    least_method  BIGINT NOT NULL DEFAULT 0, -- a worker with an earlier method version leaves it alone
    queued_at     BIGINT NOT NULL,
    claim         BIGINT,                    -- fences the writes of a worker that lost its lease
    lease_until   BIGINT,
    interruptions BIGINT NOT NULL DEFAULT 0,
    repeat_every  BIGINT,
    repeat_at     BIGINT,
    seen_revision BIGINT,                    -- of the series that it reads, when it last began
    input         TEXT,                      -- JSON: a training's options
    live          TEXT,                      -- JSON: its progress at the last heartbeat
    error         TEXT,                      -- JSON
    PRIMARY KEY (subject, kind)
);
CREATE INDEX jobs_queue ON jobs (status, lane, deferred, queued_at);
CREATE INDEX jobs_repeat ON jobs (repeat_at) WHERE repeat_at IS NOT NULL;

INSERT INTO jobs (subject, kind, status, lane, queued_at, lease_until, interruptions, repeat_every, repeat_at,
                  seen_revision, input, live, error)
SELECT id, 'training', CASE status WHEN 'training' THEN 'running' WHEN 'ready' THEN 'done' ELSE status END,
       lane, queued_at, lease_until, interruptions, retrain_every, retrain_at, seen_revision, options, live, error
FROM models;

-- JSON: the options of the version that serves. Where a later order overwrote them, they are read from the model.
ALTER TABLE models ADD COLUMN version_options TEXT;
-- For an automatic model, the method version that made it, and the highest that has made it or been asked to.
ALTER TABLE models ADD COLUMN method BIGINT;
ALTER TABLE models ADD COLUMN sought_method BIGINT;
CREATE INDEX models_method ON models (sought_method) WHERE sought_method IS NOT NULL;

UPDATE models SET version_options = options WHERE status = 'ready';
-- Only an automatic model has null for `lags`. A JSON function would let one damaged summary stop the migration.
UPDATE models SET method = 1, sought_method = 1 WHERE kind = 'model' AND summary LIKE '%"lags":null%';

DROP INDEX models_queue;
DROP INDEX models_retrain;
ALTER TABLE models DROP COLUMN status;
ALTER TABLE models DROP COLUMN lane;
ALTER TABLE models DROP COLUMN queued_at;
ALTER TABLE models DROP COLUMN attempt;
ALTER TABLE models DROP COLUMN interruptions;
ALTER TABLE models DROP COLUMN lease_until;
ALTER TABLE models DROP COLUMN seen_revision;
ALTER TABLE models DROP COLUMN retrain_every;
ALTER TABLE models DROP COLUMN retrain_at;
ALTER TABLE models DROP COLUMN options;
ALTER TABLE models DROP COLUMN live;
ALTER TABLE models DROP COLUMN error;
