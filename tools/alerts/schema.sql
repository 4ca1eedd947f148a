-- Rules, their open alerts, and what has been said about them. Instants are nanoseconds since 1970,
-- and a tick is an instant on a whole minute. A list of targets is a JSON array.
--
-- An alert changes in the transaction that records its notice, so each change is told once.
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

-- A group of a rule that is pending or firing; or, as the group 'null', the rule's own blindness.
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
CREATE INDEX notices_by_rule ON notices (rule);

-- One notice to one target. The oldest that waits for a subject is also in the outbox, under its
-- id, unless it has been refused within the minute.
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
CREATE INDEX deliveries_by_notice ON deliveries (notice);
CREATE INDEX waiting_by_target ON deliveries (target) WHERE ended_at IS NULL;
CREATE INDEX waiting_by_rule ON deliveries (rule) WHERE ended_at IS NULL;
