-- Times are milliseconds since 1970 by the database's clock, so that replicas need not agree on theirs.
CREATE VIEW clock AS SELECT CAST(extract(epoch FROM statement_timestamp()) * 1000 AS BIGINT) AS ms;

CREATE TABLE series (
    id       BIGINT PRIMARY KEY,
    name     TEXT COLLATE "C" NOT NULL UNIQUE,
    revision BIGINT NOT NULL, -- rises with each append or replacement
    stamped  BIGINT NOT NULL, -- 1 if its points have times
    summary  TEXT NOT NULL    -- JSON
);

-- A model or a network on a table, and its place in the training queue.
CREATE TABLE models (
    id            BIGINT PRIMARY KEY,
    kind          TEXT NOT NULL,
    name          TEXT COLLATE "C" NOT NULL,
    unique_name   TEXT COLLATE "C" NOT NULL, -- for a model, its name as Prometheus spells it
    series_id     BIGINT REFERENCES series (id),
    status        TEXT NOT NULL,
    lane          BIGINT NOT NULL,           -- the size class of its training
    queued_at     BIGINT NOT NULL,
    attempt       BIGINT NOT NULL DEFAULT 0, -- fences the writes of a worker that lost its claim
    interruptions BIGINT NOT NULL DEFAULT 0,
    lease_until   BIGINT,
    seen_revision BIGINT,                    -- of the series, when the latest training began
    retrain_every BIGINT,
    retrain_at    BIGINT,
    version       BIGINT,
    options       TEXT NOT NULL,             -- JSON
    live          TEXT,                      -- JSON: progress and losses at the last heartbeat
    error         TEXT,                      -- JSON
    summary       TEXT,                      -- JSON: of the version that serves
    UNIQUE (kind, name),
    UNIQUE (kind, unique_name)
);
CREATE INDEX models_queue ON models (status, lane, queued_at);
CREATE INDEX models_series ON models (series_id);
CREATE INDEX models_retrain ON models (retrain_at) WHERE retrain_at IS NOT NULL;

-- A series' snapshot and later patches, or a model's table (revision 0) and fitted version, cut into parts.
CREATE TABLE blobs (
    owner    BIGINT NOT NULL,
    revision BIGINT NOT NULL,
    part     BIGINT NOT NULL,
    data     BYTEA NOT NULL,
    PRIMARY KEY (owner, revision, part)
);

-- What a request with an Idempotency-Key did.
CREATE TABLE receipts (
    key         TEXT PRIMARY KEY,
    fingerprint BIGINT NOT NULL,
    created_at  BIGINT NOT NULL,
    outcome     TEXT NOT NULL -- JSON
);
CREATE INDEX receipts_age ON receipts (created_at);
