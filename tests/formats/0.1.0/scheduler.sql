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
INSERT INTO outbox VALUES(1,'1job',NULL,'to.job',replace('X-Schedule-Firing-Id\njob@2024-02-29T00:00:00Z\nX-Schedule-Scheduled-At\n2024-02-29T00:00:00Z\nX-Schedule-As-Of\n2024-02-29\nX-Schedule-Reason\nbackfill','\n',char(10)),'{"n":1}');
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
INSERT INTO jobs VALUES('job',1799094755699823186,1835395200000000000,NULL,'0 0 29 2 *','UTC','latest',0,'[]','to.job');
CREATE TABLE bodies (
    job  TEXT NOT NULL PRIMARY KEY REFERENCES jobs ON DELETE CASCADE,
    body TEXT NOT NULL
) STRICT;
INSERT INTO bodies VALUES('job','{"n":1}');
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
INSERT INTO history VALUES('job',1,1709164800000000000,1709164800000000000,1,'2024-02-29','unanswered','backfill',NULL,1,NULL,NULL,NULL,NULL);
CREATE TABLE holidays (
    calendar TEXT NOT NULL,
    date     TEXT NOT NULL,
    name     TEXT,
    PRIMARY KEY (calendar, date)
) STRICT, WITHOUT ROWID;
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('outbox',1);
CREATE INDEX outbox_by_subject ON outbox (subject, id, after);
CREATE INDEX outbox_by_after ON outbox (after) WHERE after IS NOT NULL;
CREATE INDEX jobs_by_due_at ON jobs (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX unanswered ON history (job, lane, number) WHERE lane IS NOT NULL;
COMMIT;
PRAGMA application_id = 1396929379; PRAGMA user_version = 2;
