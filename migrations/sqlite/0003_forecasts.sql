-- The forecast that each of a model's latest trainings served, for its scorecard. Its rows are among the blobs.
CREATE TABLE forecasts (
    model_id BIGINT NOT NULL,
    version  BIGINT NOT NULL,
    id       BIGINT NOT NULL, -- the owner of its blob
    reach    BIGINT NOT NULL, -- where the series ended: a time, or a step if it has no stamps
    PRIMARY KEY (model_id, version)
);
