-- Jobs, their histories, and holiday calendars. Instants are nanoseconds since 1970.
--
-- A job's `settled_until` only grows, and moves in the transaction that records a firing: that is
-- why neither a restart nor a clock that goes back fires an instant twice.
CREATE TABLE jobs (
    name           TEXT NOT NULL PRIMARY KEY,
    -- Each instant up to this one was fired, was passed over, or precedes the job's last edit.
    settled_until  INTEGER NOT NULL,
    -- The cron's first instant after that, holiday or not. NULL while the job cannot fire: it is
    -- paused, it has too many unanswered firings, or its zone is gone.
    due_at         INTEGER,
    paused_at      INTEGER,
    cron           TEXT NOT NULL,
    time_zone      TEXT NOT NULL,
    catch_up       TEXT NOT NULL,
    catch_up_limit INTEGER NOT NULL,
    calendars      TEXT NOT NULL, -- a JSON array of names; a report's need not exist yet
    subject        TEXT NOT NULL
) STRICT;

CREATE INDEX jobs_by_due_at ON jobs (due_at) WHERE due_at IS NOT NULL;

-- Apart, because a body may be large and its job's row changes with every firing.
CREATE TABLE bodies (
    job  TEXT NOT NULL PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    body TEXT NOT NULL
) STRICT;

-- An entry is one firing, or a run of instants that were passed over for one reason. The first
-- unanswered firing in each of a job's two lanes is also in the outbox.
CREATE TABLE history (
    job               TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE,
    number            INTEGER NOT NULL, -- from 1, in the order of recording
    scheduled_at      INTEGER NOT NULL,
    last_scheduled_at INTEGER NOT NULL,
    count             INTEGER NOT NULL,
    as_of             TEXT NOT NULL,    -- kept, because an edit may change the job's zone
    state             TEXT NOT NULL,
    reason            TEXT,
    note              TEXT,             -- a holiday's name, or a warning about calendars
    lane              INTEGER,          -- NULL unless the state is 'unanswered'
    answered_at       INTEGER,
    answer            TEXT,             -- if it was JSON, and short
    code              TEXT,             -- these two are a refusal's
    message           TEXT,
    PRIMARY KEY (job, number)
) STRICT, WITHOUT ROWID;

CREATE INDEX unanswered ON history (job, lane, number) WHERE lane IS NOT NULL;

-- A calendar exists for as long as it has a date.
CREATE TABLE holidays (
    calendar TEXT NOT NULL,
    date     TEXT NOT NULL,
    name     TEXT,
    PRIMARY KEY (calendar, date)
) STRICT, WITHOUT ROWID;
