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
CREATE TABLE definition_versions (
    name      TEXT NOT NULL,
    version   INTEGER NOT NULL,
    stored_at INTEGER NOT NULL,
    content   TEXT NOT NULL, -- as written
    PRIMARY KEY (name, version)
) STRICT;
INSERT INTO definition_versions VALUES('sum',1,1799094755741067972,'{"name":"sum","trades":{"file":"trades.csv","columns":{"Book":"text","Amount":"number"}},"app":"sql","queries":{"total":"select count(*) n, sum(amount) amount from trades"}}');
CREATE TABLE prepared_inputs (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE TABLE definitions (
    name    TEXT PRIMARY KEY,
    version INTEGER NOT NULL,
    FOREIGN KEY (name, version) REFERENCES definition_versions
) STRICT, WITHOUT ROWID;
INSERT INTO definitions VALUES('sum',1);
CREATE TABLE instances (
    serial          INTEGER PRIMARY KEY,  -- the order of triggers; other tables refer to it
    id              TEXT NOT NULL UNIQUE, -- also the id of its workflow run
    definition      TEXT NOT NULL,
    version         INTEGER NOT NULL,
    as_of           TEXT NOT NULL,
    parameters      TEXT NOT NULL,        -- a JSON object, with every declared one
    overrides       TEXT NOT NULL,        -- those that depart from their defaults; see overrides.h
    trigger_run     TEXT,                 -- the trigger's key; only a step's retries share one
    rerun_of        TEXT,                 -- the id of the instance that it is to supersede
    prepared_input  INTEGER NOT NULL,     -- whether pre-processing is substituted
    ignores_results INTEGER NOT NULL,     -- whether post-processing is
    backlog         INTEGER NOT NULL,     -- whether a backfill or a catch-up on all made it
    state           TEXT NOT NULL,
    created_at      INTEGER NOT NULL,
    started_at      INTEGER,              -- when the start of its run was committed
    ended_at        INTEGER,
    failure_step    TEXT,
    failure_reason  TEXT,
    failure_message TEXT,
    results         TEXT,                 -- the key of the SQLite file with its result tables
    waiting_for     TEXT NOT NULL DEFAULT '[]', -- the sources that were late at the last look
    succeeded       INTEGER AS (state IN ('completed', 'completed_with_warnings')),
    FOREIGN KEY (definition, version) REFERENCES definition_versions
) STRICT;
INSERT INTO instances VALUES(1,'2e4b6271-711c-4004-8fdb-827f04eddd22','sum',1,'2026-03-31','{}','{}',NULL,NULL,0,0,0,'running',1799094755985572658,1799094755985674320,NULL,NULL,NULL,NULL,NULL,'[]');
INSERT INTO instances VALUES(2,'d83772c2-a162-4fd7-9bc2-779f17c71252','sum',1,'2026-03-31','{}','{}',NULL,NULL,0,0,0,'queued',1799094755986472350,NULL,NULL,NULL,NULL,NULL,NULL,'[]');
CREATE TABLE callers (
    instance INTEGER PRIMARY KEY REFERENCES instances ON DELETE CASCADE,
    attempt  INTEGER NOT NULL, -- the step's id is the instance's trigger_run
    run      TEXT
) STRICT;
CREATE TABLE finished_steps (
    serial        INTEGER PRIMARY KEY, -- the order in which they finished
    instance      INTEGER NOT NULL REFERENCES instances ON DELETE CASCADE,
    name          TEXT NOT NULL,
    result        TEXT NOT NULL,
    warning       TEXT,
    artifact_name TEXT,
    artifact_key  TEXT,
    finished_at   INTEGER,             -- null for a record that a rerun took over
    UNIQUE (instance, name)
) STRICT;
CREATE TABLE artifact_uses (
    instance INTEGER NOT NULL REFERENCES instances ON DELETE CASCADE,
    key      TEXT NOT NULL,
    PRIMARY KEY (instance, key)
) STRICT, WITHOUT ROWID;
CREATE TABLE reusable_work (
    recipe   TEXT PRIMARY KEY,
    instance INTEGER NOT NULL REFERENCES instances ON DELETE CASCADE,
    done_by  TEXT NOT NULL, -- the id of the instance that did it
    account  TEXT NOT NULL
) STRICT;
CREATE TABLE bundles (
    instance    INTEGER PRIMARY KEY REFERENCES instances ON DELETE CASCADE,
    id          TEXT NOT NULL,
    tables      TEXT NOT NULL, -- a JSON object: each source's name, and its artifact's key
    trades      TEXT NOT NULL, -- two of those keys
    market_data TEXT
) STRICT;
CREATE TABLE result_tables (
    instance  INTEGER NOT NULL REFERENCES instances ON DELETE CASCADE,
    position  INTEGER NOT NULL,
    name      TEXT NOT NULL,
    columns   TEXT NOT NULL, -- a JSON array of names
    row_count INTEGER NOT NULL,
    PRIMARY KEY (instance, position)
) STRICT;
CREATE TABLE result_rows (
    instance       INTEGER NOT NULL REFERENCES instances ON DELETE CASCADE,
    table_position INTEGER NOT NULL,
    position       INTEGER NOT NULL,
    cells          TEXT NOT NULL, -- a JSON array
    PRIMARY KEY (instance, table_position, position)
) STRICT, WITHOUT ROWID;
CREATE TABLE deliveries (
    id       TEXT PRIMARY KEY,
    instance INTEGER NOT NULL REFERENCES instances ON DELETE CASCADE,
    folder   TEXT,                       -- its own, below the deliveries folder
    subject  TEXT,
    formats  INTEGER NOT NULL,           -- a bit for each
    state    TEXT NOT NULL DEFAULT 'waiting',
    manifest TEXT,                       -- once its files are in the artifact store
    staged   INTEGER NOT NULL DEFAULT 0, -- whether its draft folder was made whole
    failures INTEGER NOT NULL DEFAULT 0,
    cause    TEXT,
    due_at   INTEGER NOT NULL DEFAULT 0, -- on the monotonic clock
    ended_at INTEGER
) STRICT;
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('outbox',2);
CREATE INDEX outbox_by_subject ON outbox (subject, id, after);
CREATE INDEX outbox_by_after ON outbox (after) WHERE after IS NOT NULL;
CREATE TRIGGER note_prepared_input AFTER INSERT ON definition_versions BEGIN
    INSERT OR IGNORE INTO prepared_inputs VALUES (new.content ->> '$.run.prepared_input');
END;
CREATE INDEX instances_by_definition ON instances (definition);
CREATE INDEX instances_by_state ON instances (state);
CREATE INDEX instances_by_as_of ON instances (as_of);
CREATE INDEX open_instances ON instances (definition, state) WHERE ended_at IS NULL;
CREATE INDEX instances_by_end ON instances (ended_at) WHERE ended_at NOT NULL;
CREATE INDEX instances_by_failure ON instances (failure_reason, ended_at)
    WHERE failure_reason NOT NULL;
CREATE INDEX instances_by_key ON instances (trigger_run) WHERE trigger_run NOT NULL;
CREATE INDEX reruns ON instances (rerun_of) WHERE rerun_of NOT NULL;
CREATE INDEX instances_by_question ON instances (definition, overrides, as_of);
CREATE VIEW current_instances AS
SELECT * FROM instances AS this
WHERE succeeded
  AND NOT EXISTS (SELECT 1 FROM instances WHERE rerun_of = this.id AND succeeded)
  AND NOT EXISTS (SELECT 1 FROM instances
                  WHERE (definition, overrides, as_of) = (this.definition, this.overrides, this.as_of)
                    AND serial > this.serial AND succeeded);
CREATE INDEX artifact_uses_by_key ON artifact_uses (key);
CREATE TRIGGER note_artifact_uses AFTER INSERT ON finished_steps BEGIN
    INSERT OR IGNORE INTO artifact_uses
    SELECT new.instance, atom FROM json_tree(json_array(json(new.result), new.artifact_key))
    WHERE length(atom) = 64 AND atom NOT GLOB '*[^0-9a-f]*';
END;
CREATE INDEX reusable_work_by_instance ON reusable_work (instance);
CREATE VIEW instance_inputs AS
SELECT instance, finished_steps.serial AS step, key AS position, value AS input
FROM finished_steps, json_each(result, '$.inputs');
CREATE INDEX deliveries_by_instance ON deliveries (instance);
CREATE INDEX open_deliveries ON deliveries (instance) WHERE ended_at IS NULL;
CREATE INDEX waiting_deliveries ON deliveries (due_at, instance) WHERE state = 'waiting';
CREATE VIEW instances_in_debt AS
SELECT definition, as_of FROM instances WHERE ended_at NOT NULL AND serial IN (SELECT instance FROM callers)
UNION ALL
SELECT definition, as_of FROM instances
WHERE serial IN (SELECT instance FROM deliveries WHERE ended_at IS NULL)
UNION ALL
-- Without the newer one that has delivered, this one would come to overwrite its files.
SELECT definition, as_of FROM instances AS older
WHERE ended_at IS NULL
  AND EXISTS (SELECT 1 FROM instances JOIN deliveries ON instance = serial
              WHERE (definition, overrides, as_of) = (older.definition, older.overrides, older.as_of)
                AND serial > older.serial)
;
COMMIT;
PRAGMA application_id = 1396929125; PRAGMA user_version = 2;
