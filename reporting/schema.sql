-- Reports, their instances, and what each instance's steps produced. Bulk input and output are in
-- the artifact store, and are named here by key. Instants are nanoseconds since 1970.

-- Every version there has been. A row never changes, so an instance keeps the one it began with.
CREATE TABLE definition_versions (
    name      TEXT NOT NULL,
    version   INTEGER NOT NULL,
    stored_at INTEGER NOT NULL,
    content   TEXT NOT NULL, -- as written
    PRIMARY KEY (name, version)
) STRICT;

-- Every prepared_input of those versions, which may be an artifact's key. A trigger fills it, since
-- a column that is generated from JSON would keep out readers that do not trust the schema.
CREATE TABLE prepared_inputs (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
CREATE TRIGGER note_prepared_input AFTER INSERT ON definition_versions BEGIN
    INSERT OR IGNORE INTO prepared_inputs VALUES (new.content ->> '$.run.prepared_input');
END;

-- The definitions that have not been removed, each with its newest version.
CREATE TABLE definitions (
    name    TEXT PRIMARY KEY,
    version INTEGER NOT NULL,
    FOREIGN KEY (name, version) REFERENCES definition_versions
) STRICT, WITHOUT ROWID;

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

-- For each report, set of overrides and date, the instance whose numbers count.
CREATE VIEW current_instances AS
SELECT * FROM instances AS this
WHERE succeeded
  AND NOT EXISTS (SELECT 1 FROM instances WHERE rerun_of = this.id AND succeeded)
  AND NOT EXISTS (SELECT 1 FROM instances
                  WHERE (definition, overrides, as_of) = (this.definition, this.overrides, this.as_of)
                    AND serial > this.serial AND succeeded);

-- Steps of other workflows that triggered an instance, until the engine has taken its outcome.
CREATE TABLE callers (
    instance INTEGER PRIMARY KEY REFERENCES instances ON DELETE CASCADE,
    attempt  INTEGER NOT NULL, -- the step's id is the instance's trigger_run
    run      TEXT
) STRICT;

-- A row commits with the rest of its step's work, and answers every later delivery of the step.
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

-- A record names an artifact by having its key anywhere in it, so no step can forget to.
CREATE TABLE artifact_uses (
    instance INTEGER NOT NULL REFERENCES instances ON DELETE CASCADE,
    key      TEXT NOT NULL,
    PRIMARY KEY (instance, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX artifact_uses_by_key ON artifact_uses (key);
CREATE TRIGGER note_artifact_uses AFTER INSERT ON finished_steps BEGIN
    INSERT OR IGNORE INTO artifact_uses
    SELECT new.instance, atom FROM json_tree(json_array(json(new.result), new.artifact_key))
    WHERE length(atom) = 64 AND atom NOT GLOB '*[^0-9a-f]*';
END;

-- Work that need not be done again (artifacts/reuse.h). It goes with the last instance that used it.
CREATE TABLE reusable_work (
    recipe   TEXT PRIMARY KEY,
    instance INTEGER NOT NULL REFERENCES instances ON DELETE CASCADE,
    done_by  TEXT NOT NULL, -- the id of the instance that did it
    account  TEXT NOT NULL
) STRICT;
CREATE INDEX reusable_work_by_instance ON reusable_work (instance);

-- What each instance read, as its steps recorded it.
CREATE VIEW instance_inputs AS
SELECT instance, finished_steps.serial AS step, key AS position, value AS input
FROM finished_steps, json_each(result, '$.inputs');

-- The input of one instance, as it was gathered.
CREATE TABLE bundles (
    instance    INTEGER PRIMARY KEY REFERENCES instances ON DELETE CASCADE,
    id          TEXT NOT NULL,
    tables      TEXT NOT NULL, -- a JSON object: each source's name, and its artifact's key
    trades      TEXT NOT NULL, -- two of those keys
    market_data TEXT
) STRICT;

-- An instance's result tables. Their rows are in the file that instances.results names.
CREATE TABLE result_tables (
    instance  INTEGER NOT NULL REFERENCES instances ON DELETE CASCADE,
    position  INTEGER NOT NULL,
    name      TEXT NOT NULL,
    columns   TEXT NOT NULL, -- a JSON array of names
    row_count INTEGER NOT NULL,
    PRIMARY KEY (instance, position)
) STRICT;

-- The rows of the small tables that steps note before there is such a file; see results_noted.h.
CREATE TABLE result_rows (
    instance       INTEGER NOT NULL REFERENCES instances ON DELETE CASCADE,
    table_position INTEGER NOT NULL,
    position       INTEGER NOT NULL,
    cells          TEXT NOT NULL, -- a JSON array
    PRIMARY KEY (instance, table_position, position)
) STRICT, WITHOUT ROWID;

-- What a completed instance owes to each target of its definition; see deliver/deliveries.h.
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
CREATE INDEX deliveries_by_instance ON deliveries (instance);
CREATE INDEX open_deliveries ON deliveries (instance) WHERE ended_at IS NULL;
CREATE INDEX waiting_deliveries ON deliveries (due_at, instance) WHERE state = 'waiting';

-- Instances that retention must leave, because somebody is still owed something of them.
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
                AND serial > older.serial);
