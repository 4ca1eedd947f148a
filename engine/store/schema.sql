-- The engine's database. Instants ending in _at are nanoseconds since 1970 on the wall clock; those
-- ending in _clock are nanoseconds on the engine's clock, which stands still during an outage.
--
-- A run that goes well costs two inserts at its start, one for each step as it ends, and one
-- update. Commands, chains and the ordinary open step are not stored: they follow from these rows.

-- One row.
CREATE TABLE engine (
    id             INTEGER PRIMARY KEY CHECK (id = 1),
    inbox          TEXT NOT NULL,    -- where workers reply; kept, so a reply outlasts a restart
    now_clock      INTEGER NOT NULL,
    catch_sequence INTEGER NOT NULL, -- the last message of the catch stream that was judged,
    catch_stamp    INTEGER NOT NULL  -- and the broker's time for it
) STRICT;
INSERT INTO engine VALUES (1, '_INBOX.' || lower(hex(randomblob(16))), 0, 0, 0);

CREATE TABLE definitions (
    id         INTEGER PRIMARY KEY,
    type       TEXT NOT NULL,
    version    INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    body       TEXT NOT NULL,
    UNIQUE (type, version)
) STRICT;

-- Each run takes a range of ids, beginning with its own, from which its tasks get theirs.
CREATE TABLE runs (
    id             INTEGER PRIMARY KEY,
    id_count       INTEGER NOT NULL, -- the size of the range
    instance_id    TEXT NOT NULL UNIQUE,
    type           TEXT NOT NULL,
    definition     INTEGER NOT NULL, -- definitions.id
    nonce          TEXT NOT NULL,    -- makes its step ids unique
    status         TEXT NOT NULL,
    started_at     INTEGER NOT NULL,
    ended_at       INTEGER,
    cancelled      INTEGER NOT NULL DEFAULT 0,
    failure_reason TEXT,
    failed_step    TEXT,
    error          TEXT
) STRICT;
CREATE INDEX runs_by_time ON runs (started_at);
CREATE INDEX runs_by_type ON runs (type, started_at);
CREATE INDEX runs_by_status ON runs (status, started_at);
CREATE INDEX runs_by_reason ON runs (failure_reason, started_at) WHERE failure_reason IS NOT NULL;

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

-- Steps, items and compensations that have ended, or that are open and not ordinary: they failed,
-- were turned away or accepted, or have been open for a second. See struct task.
CREATE TABLE tasks (
    id                INTEGER PRIMARY KEY, -- says which task of which run: see task_row()
    state             TEXT NOT NULL,
    attempts          INTEGER NOT NULL,
    failures          INTEGER NOT NULL,
    failures_forgiven INTEGER NOT NULL,
    doubts            INTEGER NOT NULL,
    tainted           INTEGER NOT NULL,
    succeeded_late    INTEGER NOT NULL,
    deadline_clock    INTEGER,
    wake_clock        INTEGER,
    started_at        INTEGER NOT NULL, -- 0 for not yet, as is ended_at
    ended_at          INTEGER NOT NULL,
    failure_reason    TEXT,
    message           TEXT,
    log               TEXT,
    result            TEXT
) STRICT;

-- What the tasks' last states do not tell.
CREATE TABLE history (
    id      INTEGER PRIMARY KEY,
    run     INTEGER NOT NULL,
    at      INTEGER NOT NULL,
    event   TEXT NOT NULL,
    step    TEXT,
    item    INTEGER,
    undo    INTEGER NOT NULL,
    message TEXT
) STRICT;
CREATE INDEX history_by_run ON history (run);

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
