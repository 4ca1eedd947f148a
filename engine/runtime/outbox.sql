-- Requests that are repeated until answered. A row goes when its answer comes.
CREATE TABLE outbox (
    -- An answer names its row by id, so a replaced row's id must not come back.
    id      INTEGER PRIMARY KEY AUTOINCREMENT,
    key     TEXT NOT NULL UNIQUE,
    after   TEXT,          -- not sent while a row has this key
    subject TEXT NOT NULL,
    headers TEXT NOT NULL, -- names and values in turn, a line each
    body    TEXT NOT NULL
) STRICT;

CREATE INDEX outbox_by_subject ON outbox (subject, id, after);
CREATE INDEX outbox_by_after ON outbox (after) WHERE after IS NOT NULL;
