-- Jobs and their firings. Instants are nanoseconds since 1970.
--
-- A job's `settled_until` only grows, and moves in the transaction that records a firing: that is
-- why neither a restart nor a clock that goes back fires an instant twice.
CREATE TABLE jobs (
    name          TEXT NOT NULL PRIMARY KEY,
    -- Each instant up to this one was fired, was passed over, or precedes the job's last edit.
    settled_until INTEGER NOT NULL,
    -- The first firing after that. NULL while the job cannot fire: it has too many unanswered
    -- firings, or its zone is gone.
    due_at        INTEGER,
    cron          TEXT NOT NULL,
    time_zone     TEXT NOT NULL,
    subject       TEXT NOT NULL,
    body          TEXT NOT NULL
) STRICT;

CREATE INDEX jobs_by_due_at ON jobs (due_at) WHERE due_at IS NOT NULL;

-- A job's unanswered firings, and the last one that was answered. The oldest unanswered one is
-- also in the outbox, with the job's name as its key.
CREATE TABLE firings (
    job          TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    scheduled_at INTEGER NOT NULL,
    as_of        TEXT NOT NULL, -- kept, because an edit may change the job's zone
    answered_at  INTEGER,
    code         TEXT,          -- these two are a refusal's
    message      TEXT,
    PRIMARY KEY (job, scheduled_at)
) STRICT, WITHOUT ROWID;
