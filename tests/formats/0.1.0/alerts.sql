-- Synthetic; written by tests/formats/store. Once 0.1.0 is released, never change it.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE outbox (
    -- An answer names its row by id, so a replaced row's id must not come back.
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    key     TEXT NOT NULL UNIQUE,
    after   TEXT,          -- not sent while a row has this key
    subject TEXT NOT NULL,
    headers TEXT NOT NULL, -- names and values in turn, a line each
    body    TEXT NOT NULL
) STRICT;
CREATE TABLE rules (
    name            TEXT NOT NULL PRIMARY KEY,
    content         TEXT NOT NULL,    -- as written
    targets         TEXT NOT NULL,
    stored_at       INTEGER NOT NULL,
    watched_since   INTEGER NOT NULL, -- the last edit that changed what it watches
    tried_tick      INTEGER,          -- the last evaluation
    judged_tick     INTEGER,          -- the last that had an answer; the next three are of that one
    has_data        INTEGER,
    value           REAL,
    completed_as_of TEXT,             -- a report's date that was seen complete, and stays so
    cause           TEXT              -- why the last evaluation had no answer
) STRICT;
INSERT INTO rules VALUES('backlog','{"name":"backlog","signal":"backlog","above":500,"notify":[{"subject":"ops"}]}','["subject:ops"]',1799094755701411896,1799094755701411896,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE alerts (
    rule     TEXT NOT NULL REFERENCES rules ON DELETE CASCADE,
    grouping TEXT NOT NULL,    -- a JSON object
    id       TEXT NOT NULL,
    since    INTEGER NOT NULL,
    tick     INTEGER NOT NULL, -- of its last evaluation, so that a repeated one counts once
    -- Evaluations in a row. They are counted, not timed, so that no jump of the clock ends a wait.
    breaches INTEGER NOT NULL,
    unknowns INTEGER NOT NULL,
    value    REAL,
    text     TEXT NOT NULL,
    told     TEXT,             -- the targets that know it fires; NULL while it is pending
    PRIMARY KEY (rule, grouping)
) STRICT;
CREATE TABLE notices (
    serial INTEGER PRIMARY KEY,
    id     TEXT NOT NULL UNIQUE,
    rule   TEXT NOT NULL, -- which may have been removed
    body   TEXT NOT NULL
) STRICT;
CREATE TABLE deliveries (
    id       INTEGER PRIMARY KEY,
    notice   INTEGER NOT NULL REFERENCES notices ON DELETE CASCADE,
    rule     TEXT NOT NULL,
    target   TEXT NOT NULL,
    made_at  INTEGER NOT NULL,
    state    TEXT NOT NULL DEFAULT 'waiting',
    cause    TEXT, -- of the last failed try, or of giving up
    ended_at INTEGER
) STRICT;
DELETE FROM sqlite_sequence;
CREATE INDEX outbox_by_subject ON outbox (subject, id, after);
CREATE INDEX outbox_by_after ON outbox (after) WHERE after IS NOT NULL;
CREATE INDEX notices_by_rule ON notices (rule);
CREATE INDEX deliveries_by_notice ON deliveries (notice);
CREATE INDEX waiting_by_target ON deliveries (target) WHERE ended_at IS NULL;
CREATE INDEX waiting_by_rule ON deliveries (rule) WHERE ended_at IS NULL;
COMMIT;
PRAGMA application_id = 1396924780; PRAGMA user_version = 2;
