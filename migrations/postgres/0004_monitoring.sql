-- The revision of its series at which a model's incidents were last stored, as its blob of revision -1.
ALTER TABLE models ADD COLUMN watched_revision BIGINT;

-- JSON, for a series that is a query: what it asks, how far it has come, and how its last pull went.
-- Its job is of the kind `pull`, and waits in the queue with `queued_at` at the time when it is due.
ALTER TABLE series ADD COLUMN pull TEXT;
