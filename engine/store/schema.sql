-- The engine's database. Instants ending in _at are nanoseconds since 1970 on the wall clock; those
-- ending in _clock are nanoseconds on the engine's clock, which stands still during an outage;
-- a run's and a task's are on their type's clock, which follows it (see paces).
--
-- A run that goes well costs three inserts at its start, one for each step as it ends, and one
-- update. Commands, chains and the ordinary open step are not stored: they follow from these rows.

-- One row.
CREATE TABLE engine (
    id                INTEGER PRIMARY KEY CHECK (id = 1),
    inbox_token       TEXT NOT NULL,    -- ends the subject to which workers reply, in every process
    now_clock         INTEGER NOT NULL,
    all_paused        INTEGER NOT NULL, -- so a type that is defined now begins paused
    catch_sequence    INTEGER NOT NULL, -- the last message of the catch stream that was judged,
    catch_stamp       INTEGER NOT NULL, -- and the broker's time for it
    runs_kept_from_at INTEGER NOT NULL, -- retention has taken no run that ended since
    id_sweeps         INTEGER NOT NULL, -- how many slices of ids have moved on: see ids.c
    rebuild_next      INTEGER           -- while the rollups are rebuilt: the first run not counted
) STRICT;
INSERT INTO engine VALUES (1, lower(hex(randomblob(16))), 0, 0, 0, 0, 0, 0, NULL);

CREATE TABLE definitions (
    id         INTEGER PRIMARY KEY,
    type       TEXT NOT NULL,
    version    INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    body       TEXT NOT NULL,
    UNIQUE (type, version)
) STRICT;

-- Types that are paused, or have been. See struct pace.
CREATE TABLE paces (
    type          TEXT PRIMARY KEY,
    paused        INTEGER NOT NULL,
    lag_ns        INTEGER NOT NULL,
    stopped_clock INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE rates (
    subject    TEXT PRIMARY KEY,
    rate       TEXT NOT NULL,   -- as written: 50/s
    next_clock INTEGER NOT NULL -- of the next send; kept up only at less than one a second
) STRICT, WITHOUT ROWID;

-- Each run takes a range of ids, beginning with its own, from which its tasks get theirs. A column
-- named for a task holds its place in that range: see task_place().
CREATE TABLE runs (
    id              INTEGER PRIMARY KEY,
    id_count        INTEGER NOT NULL, -- the size of the range
    instance_id     TEXT NOT NULL,    -- unique, and found through ids
    type            TEXT NOT NULL,
    definition      INTEGER NOT NULL, -- definitions.id
    nonce           TEXT NOT NULL,    -- makes its step ids unique
    priority        INTEGER NOT NULL,
    concurrency_key TEXT,
    parent          INTEGER,          -- runs.id, while that run is kept
    parent_task     INTEGER,
    status          TEXT NOT NULL,
    started_at      INTEGER NOT NULL,
    ended_at        INTEGER,
    deadline_clock  INTEGER,
    finished_clock  INTEGER,          -- the engine's; set once nothing can need the run any more
    cancelled       INTEGER NOT NULL DEFAULT 0,
    retries         INTEGER NOT NULL DEFAULT 0, -- of all its tasks, once it has ended
    failure_reason  TEXT,
    failed_step     TEXT,
    error           TEXT
) STRICT;
CREATE INDEX runs_by_time ON runs (started_at);
CREATE INDEX runs_by_end ON runs (ended_at) WHERE ended_at IS NOT NULL;
CREATE INDEX runs_by_type ON runs (type, started_at);
CREATE INDEX runs_by_reason ON runs (failure_reason, started_at) WHERE failure_reason IS NOT NULL;
-- These four columns are a run's kind. The table series has every kind that there has been.
CREATE INDEX runs_by_kind ON runs (status, type, failure_reason, failed_step, started_at);
CREATE INDEX ends_by_kind ON runs (status, type, failure_reason, failed_step, ended_at)
    WHERE ended_at IS NOT NULL;
CREATE INDEX runs_by_parent ON runs (parent) WHERE parent IS NOT NULL;
CREATE INDEX runs_by_finish ON runs (finished_clock) WHERE finished_clock IS NOT NULL;
-- Queued runs are only here, not in memory.
CREATE INDEX runs_in_queue ON runs (type, concurrency_key, priority DESC) WHERE status = 'queued';

-- The index of runs by instance_id: see ids.h. A row overrides its like in the tables below it.
CREATE TABLE newest_ids (
    hash    INTEGER NOT NULL,
    run     INTEGER NOT NULL,
    is_gone INTEGER NOT NULL,
    PRIMARY KEY (hash, run)
) STRICT, WITHOUT ROWID;
CREATE TABLE recent_ids (
    hash    INTEGER NOT NULL,
    run     INTEGER NOT NULL,
    is_gone INTEGER NOT NULL,
    PRIMARY KEY (hash, run)
) STRICT, WITHOUT ROWID;
CREATE TABLE older_ids (
    hash INTEGER NOT NULL,
    run  INTEGER NOT NULL,
    PRIMARY KEY (hash, run)
) STRICT, WITHOUT ROWID;
-- Every run, some twice, and some that are gone.
CREATE VIEW ids AS
    SELECT hash, run FROM newest_ids UNION ALL
    SELECT hash, run FROM recent_ids UNION ALL
    SELECT hash, run FROM older_ids;

-- Apart from runs, so that a change of status does not write the request again.
CREATE TABLE starts (
    run            INTEGER PRIMARY KEY,
    labels         TEXT, -- a JSON object
    correlation_id TEXT,
    traceparent    TEXT,
    request        TEXT NOT NULL
) STRICT;

CREATE TABLE labels (
    name       TEXT NOT NULL,
    value      TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    run        INTEGER NOT NULL,
    PRIMARY KEY (name, value, started_at, run)
) STRICT, WITHOUT ROWID;

-- Steps, items and compensations that have ended, or that are open and not ordinary: they wait to
-- be sent, were resent, failed or accepted, or have been open for a second. See struct task.
CREATE TABLE tasks (
    id                INTEGER PRIMARY KEY, -- its run's id plus its place
    state             TEXT,                -- NULL for completed, as nearly all are
    attempts          INTEGER NOT NULL,
    failures          INTEGER NOT NULL,
    failures_forgiven INTEGER NOT NULL,
    doubts            INTEGER NOT NULL,
    tainted           INTEGER NOT NULL,
    succeeded_late    INTEGER NOT NULL,
    deadline_clock    INTEGER,
    wake_clock        INTEGER,          -- but for a sleep, on the wall clock
    started_at        INTEGER NOT NULL, -- 0 for not yet, as is ended_at
    ended_at          INTEGER NOT NULL,
    child             INTEGER,          -- runs.id
    failure_reason    TEXT,
    message           TEXT,
    log               TEXT,
    found_no_worker   INTEGER NOT NULL,
    worker            TEXT,
    result            TEXT
) STRICT;

-- Active runs that are not in memory, and what brings each back: see drive/parking.h.
CREATE TABLE parked (
    run       INTEGER PRIMARY KEY,
    type      TEXT NOT NULL,
    due_clock INTEGER,
    wakes_at  INTEGER,
    subject   TEXT,             -- on which it has a command to send,
    priority  INTEGER NOT NULL, -- and its place in that line
    ticket    INTEGER NOT NULL
) STRICT;
CREATE INDEX parked_by_due ON parked (type, due_clock) WHERE due_clock IS NOT NULL;
CREATE INDEX parked_by_wake ON parked (wakes_at) WHERE wakes_at IS NOT NULL;
CREATE INDEX parked_in_line ON parked (subject, type, priority DESC, ticket)
    WHERE subject IS NOT NULL;

-- How many of them hold a place under each limit on concurrency. No row has 0.
CREATE TABLE parked_holders (
    type            TEXT NOT NULL,
    concurrency_key TEXT NOT NULL,
    holders         INTEGER NOT NULL,
    PRIMARY KEY (type, concurrency_key)
) STRICT, WITHOUT ROWID;

CREATE TABLE signals (
    run   INTEGER NOT NULL,
    name  TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (run, name)
) STRICT;

-- What the rows of a run and its tasks do not tell: all but first sends and successes.
CREATE TABLE history (
    id      INTEGER PRIMARY KEY,
    run     INTEGER NOT NULL,
    task    INTEGER, -- NULL for the run as a whole
    at      INTEGER NOT NULL,
    event   TEXT NOT NULL,
    message TEXT,
    worker  TEXT
) STRICT;
CREATE INDEX history_by_run ON history (run);

-- The statistics: see analytics/series.h. A family with no label is that of the runs or the steps.
CREATE TABLE families (
    id    INTEGER PRIMARY KEY,
    label TEXT UNIQUE
) STRICT;
INSERT INTO families VALUES (1, NULL), (2, NULL);

CREATE TABLE series (
    id             INTEGER PRIMARY KEY,
    family         INTEGER NOT NULL,
    type           TEXT NOT NULL,
    status         TEXT NOT NULL,
    failure_reason TEXT,
    step           TEXT,
    kind           TEXT,
    subject        TEXT,
    label          TEXT -- its value; NULL also for all those that are not tracked
) STRICT;
CREATE INDEX series_by_family ON series (family, label);

CREATE TABLE rollups (
    tier               INTEGER NOT NULL, -- 1 for a minute, 2 for an hour
    family             INTEGER NOT NULL,
    minute             INTEGER NOT NULL, -- at which it begins, since 1970
    series             INTEGER NOT NULL,
    count              INTEGER NOT NULL,
    retries            INTEGER NOT NULL,
    duration_histogram BLOB NOT NULL,    -- see analytics/histogram.h
    PRIMARY KEY (tier, family, minute, series)
) STRICT, WITHOUT ROWID;

CREATE TABLE refusals (
    id          INTEGER PRIMARY KEY, -- grows by each row's size, so that a range of ids bounds them
    at          INTEGER NOT NULL,
    subject     TEXT NOT NULL,
    code        TEXT NOT NULL,
    message     TEXT NOT NULL,
    instance_id TEXT,
    body        BLOB NOT NULL
) STRICT;

-- Messages that were heard and changed nothing, whose copies are still to come from the catch
-- stream, and must change nothing either.
CREATE TABLE awaited_copies (
    digest BLOB PRIMARY KEY,
    copies INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
