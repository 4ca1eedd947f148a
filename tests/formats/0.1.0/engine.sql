-- Synthetic; written by tests/formats/store. Once 0.1.0 is released, never change it.
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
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
INSERT INTO engine VALUES(1,'b7e7fe761933d36067031e893d8223a5',240676476,0,3,1799094755697544758,0,0,NULL);
CREATE TABLE definitions (
    id         INTEGER PRIMARY KEY,
    type       TEXT NOT NULL,
    version    INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    body       TEXT NOT NULL,
    UNIQUE (type, version)
) STRICT;
INSERT INTO definitions VALUES(1,'saga',1,1799094755693650000,'{"type":"saga","steps":[{"name":"a","subject":"do.a","compensation":{"subject":"undo.a"}},{"name":"b","subject":"do.b","compensation":{"subject":"undo.b"}}]}');
INSERT INTO definitions VALUES(2,'report_execution',1,1799094755719555000,replace('{\n  "type": "report_execution",\n  "owner": "reporting",\n  "terminal_compensation": {"subject": "reporting.v1.report.fail", "deadline": "365d", "heartbeat": "5s"},\n  "steps": [\n    {\n      "select": "$/request/pre_processing",\n      "cases": {\n        "execute": [\n          {\n            "name": "gather_trades",\n            "subject": "reporting.v1.steps.gather_trades",\n            "input": {"report_instance_id": "$/request/report_instance_id"},\n            "deadline": "13h",\n            "heartbeat": "10s",\n            "retry": {"attempts": 3, "backoff": "1s"}\n          },\n          {\n            "name": "gather_market_data",\n            "subject": "reporting.v1.steps.gather_market_data",\n            "input": {"report_instance_id": "$/request/report_instance_id"},\n            "deadline": "13h",\n            "heartbeat": "10s",\n            "retry": {"attempts": 3, "backoff": "1s"}\n          },\n          {\n            "name": "assemble_bundle",\n            "subject": "reporting.v1.steps.assemble_bundle",\n            "input": {\n              "report_instance_id": "$/request/report_instance_id",\n              "gathered": ["$/results/gather_trades/tables", "$/results/gather_market_data/tables"]\n            },\n            "deadline": "30m",\n            "heartbeat": "5s",\n            "retry": {"attempts": 3, "backoff": "1s"}\n          },\n          {\n            "name": "prepare_ore_package",\n            "subject": "reporting.v1.steps.prepare_ore_package",\n            "input": {\n              "report_instance_id": "$/request/report_instance_id",\n              "tables": "$/results/assemble_bundle/tables"\n            },\n            "result": "package",\n            "deadline": "30m",\n            "heartbeat": "10s",\n            "retry": {"attempts": 3, "backoff": "1s"}\n          }\n        ],\n        "substitute": [\n          {\n            "name": "resolve_prepared_input",\n            "subject": "reporting.v1.steps.resolve_prepared_input",\n            "input": {"report_instance_id": "$/request/report_instance_id"},\n            "result": "package",\n            "deadline": "30m",\n            "heartbeat": "10s",\n            "retry": {"attempts": 3, "backoff": "1s"}\n          }\n        ]\n      }\n    },\n    {\n      "name": "submit_compute",\n      "subject": "compute.v1.submit",\n      "for_each": "$/results/package/workunits",\n      "deadline": "4h",\n      "heartbeat": "10s",\n      "retry": {"attempts": 3, "backoff": "1s"}\n    },\n    {\n      "select": "$/request/post_processing",\n      "cases": {\n        "execute": [\n          {\n            "name": "collect_compute_results",\n            "subject": "reporting.v1.steps.collect_compute_results",\n            "input": {\n              "report_instance_id": "$/request/report_instance_id",\n              "prepared": "$/results/package",\n              "outputs": "$/results/submit_compute"\n            },\n            "deadline": "1h",\n            "heartbeat": "10s",\n            "retry": {"attempts": 3, "backoff": "1s"}\n          }\n        ],\n        "ignore": [\n          {\n            "name": "ignore_compute_results",\n            "subject": "reporting.v1.steps.ignore_compute_results",\n            "input": {\n              "report_instance_id": "$/request/report_instance_id",\n              "outputs": "$/results/submit_compute"\n            },\n            "deadline": "10m",\n            "heartbeat": "5s",\n            "retry": {"attempts": 3, "backoff": "1s"}\n          }\n        ]\n      }\n    },\n    {\n      "name": "finalise",\n      "subject": "reporting.v1.steps.finalise",\n      "input": {"report_instance_id": "$/request/report_instance_id"},\n      "deadline": "10m",\n      "heartbeat": "5s",\n      "retry": {"attempts": 3, "backoff": "1s"}\n    }\n  ]\n}','\n',char(10)));
CREATE TABLE paces (
    type          TEXT PRIMARY KEY,
    paused        INTEGER NOT NULL,
    lag_ns        INTEGER NOT NULL,
    stopped_clock INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
INSERT INTO paces VALUES('report_execution',1,0,247056272);
INSERT INTO paces VALUES('saga',1,0,4316558);
CREATE TABLE rates (
    subject    TEXT PRIMARY KEY,
    rate       TEXT NOT NULL,   -- as written: 50/s
    next_clock INTEGER NOT NULL -- of the next send; kept up only at less than one a second
) STRICT, WITHOUT ROWID;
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
INSERT INTO runs VALUES(1,6,'ended','saga',1,'e64d6f6c70e53ab5bf541183de468686',0,NULL,NULL,NULL,'completed',1799094755694451000,1799094755696076002,NULL,5334977,0,0,NULL,NULL,NULL);
INSERT INTO runs VALUES(7,6,'forward','saga',1,'ce0208adae6699758f628c35cb1cdd6d',0,NULL,NULL,NULL,'in_progress',1799094755696636000,NULL,NULL,NULL,0,0,NULL,NULL,NULL);
INSERT INTO runs VALUES(13,6,'undoing','saga',1,'6aff62d8ec78aab84d88667503d72d8f',0,NULL,NULL,NULL,'compensating',1799094755697694000,NULL,NULL,NULL,0,0,'step_failed','b','synthetic');
INSERT INTO runs VALUES(19,1004002,'2e4b6271-711c-4004-8fdb-827f04eddd22','report_execution',2,'016001e71aad58f207ef8525c3b6b6fa',0,NULL,NULL,NULL,'in_progress',1799094755986649000,NULL,NULL,NULL,0,0,NULL,NULL,NULL);
CREATE TABLE newest_ids (
    hash    INTEGER NOT NULL,
    run     INTEGER NOT NULL,
    is_gone INTEGER NOT NULL,
    PRIMARY KEY (hash, run)
) STRICT, WITHOUT ROWID;
INSERT INTO newest_ids VALUES(795214903,13,0);
INSERT INTO newest_ids VALUES(926064363,19,0);
INSERT INTO newest_ids VALUES(1323321120,7,0);
INSERT INTO newest_ids VALUES(1950208976,1,0);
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
CREATE TABLE starts (
    run            INTEGER PRIMARY KEY,
    labels         TEXT, -- a JSON object
    correlation_id TEXT,
    traceparent    TEXT,
    request        TEXT NOT NULL
) STRICT;
INSERT INTO starts VALUES(1,NULL,NULL,NULL,'null');
INSERT INTO starts VALUES(7,NULL,NULL,NULL,'null');
INSERT INTO starts VALUES(13,NULL,NULL,NULL,'null');
INSERT INTO starts VALUES(19,'{"report":"sum","as_of":"2026-03-31"}',NULL,NULL,'{"report_instance_id":"2e4b6271-711c-4004-8fdb-827f04eddd22","definition":"sum","as_of":"2026-03-31","pre_processing":"execute","post_processing":"execute"}');
CREATE TABLE labels (
    name       TEXT NOT NULL,
    value      TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    run        INTEGER NOT NULL,
    PRIMARY KEY (name, value, started_at, run)
) STRICT, WITHOUT ROWID;
INSERT INTO labels VALUES('as_of','2026-03-31',1799094755986649000,19);
INSERT INTO labels VALUES('report','sum',1799094755986649000,19);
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
INSERT INTO tasks VALUES(1,NULL,1,0,0,1,0,0,NULL,NULL,1799094755694451001,1799094755695515001,NULL,NULL,NULL,NULL,0,NULL,'"kept"');
INSERT INTO tasks VALUES(3,NULL,1,0,0,1,0,0,NULL,NULL,1799094755695515002,1799094755696076001,NULL,NULL,NULL,NULL,0,NULL,'2');
INSERT INTO tasks VALUES(7,NULL,1,0,0,1,0,0,NULL,NULL,1799094755696636001,1799094755697228001,NULL,NULL,NULL,NULL,0,NULL,'"kept"');
INSERT INTO tasks VALUES(9,'sent',1,0,0,2,0,0,600000000000,30000000000,1799094755697228002,0,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO tasks VALUES(13,NULL,1,0,0,1,0,0,NULL,NULL,1799094755697694001,1799094755698202001,NULL,NULL,NULL,NULL,0,NULL,'"kept"');
INSERT INTO tasks VALUES(14,'sent',1,0,0,2,0,0,600007829357,30000000000,1799094755698571003,0,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO tasks VALUES(15,'failed',1,1,0,0,0,0,NULL,NULL,1799094755698202002,1799094755698571002,NULL,'step_failed','synthetic',NULL,0,NULL,NULL);
INSERT INTO tasks VALUES(19,'ready',0,0,0,0,0,0,NULL,NULL,0,0,NULL,NULL,NULL,NULL,0,NULL,NULL);
CREATE TABLE parked (
    run       INTEGER PRIMARY KEY,
    type      TEXT NOT NULL,
    due_clock INTEGER,
    wakes_at  INTEGER,
    subject   TEXT,             -- on which it has a command to send,
    priority  INTEGER NOT NULL, -- and its place in that line
    ticket    INTEGER NOT NULL
) STRICT;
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
CREATE TABLE history (
    id      INTEGER PRIMARY KEY,
    run     INTEGER NOT NULL,
    task    INTEGER, -- NULL for the run as a whole
    at      INTEGER NOT NULL,
    event   TEXT NOT NULL,
    message TEXT,
    worker  TEXT
) STRICT;
INSERT INTO history VALUES(1,13,2,1799094755698571001,'failed','step_failed: synthetic',NULL);
INSERT INTO history VALUES(2,7,2,1799094755737442002,'sent','attempt 1',NULL);
INSERT INTO history VALUES(3,13,1,1799094755737442004,'sent','attempt 1',NULL);
CREATE TABLE families (
    id    INTEGER PRIMARY KEY,
    label TEXT UNIQUE
) STRICT;
INSERT INTO families VALUES(1,NULL);
INSERT INTO families VALUES(2,NULL);
INSERT INTO families VALUES(3,'report');
INSERT INTO families VALUES(4,'as_of');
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
INSERT INTO series VALUES(1,1,'saga','in_progress',NULL,NULL,NULL,NULL,NULL);
INSERT INTO series VALUES(2,2,'saga','completed',NULL,'a','command','do.a',NULL);
INSERT INTO series VALUES(3,2,'saga','completed',NULL,'b','command','do.b',NULL);
INSERT INTO series VALUES(4,1,'saga','completed',NULL,NULL,NULL,NULL,NULL);
INSERT INTO series VALUES(5,2,'saga','failed','step_failed','b','command','do.b',NULL);
INSERT INTO series VALUES(6,1,'saga','compensating','step_failed','b',NULL,NULL,NULL);
INSERT INTO series VALUES(7,1,'report_execution','in_progress',NULL,NULL,NULL,NULL,NULL);
INSERT INTO series VALUES(8,3,'report_execution','in_progress',NULL,NULL,NULL,NULL,'sum');
INSERT INTO series VALUES(9,4,'report_execution','in_progress',NULL,NULL,NULL,NULL,'2026-03-31');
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
INSERT INTO rollups VALUES(1,1,29984912,1,1,0,X'');
INSERT INTO rollups VALUES(1,1,29984912,4,1,0,X'd20101');
INSERT INTO rollups VALUES(1,1,29984912,6,1,0,X'');
INSERT INTO rollups VALUES(1,1,29984912,7,1,0,X'');
INSERT INTO rollups VALUES(1,2,29984912,2,3,0,X'9f010106011c01');
INSERT INTO rollups VALUES(1,2,29984912,3,1,0,X'a30101');
INSERT INTO rollups VALUES(1,2,29984912,5,1,0,X'8e0101');
INSERT INTO rollups VALUES(1,3,29984912,8,1,0,X'');
INSERT INTO rollups VALUES(1,4,29984912,9,1,0,X'');
INSERT INTO rollups VALUES(2,1,29984880,1,1,0,X'');
INSERT INTO rollups VALUES(2,1,29984880,4,1,0,X'd20101');
INSERT INTO rollups VALUES(2,1,29984880,6,1,0,X'');
INSERT INTO rollups VALUES(2,1,29984880,7,1,0,X'');
INSERT INTO rollups VALUES(2,2,29984880,2,3,0,X'9f010106011c01');
INSERT INTO rollups VALUES(2,2,29984880,3,1,0,X'a30101');
INSERT INTO rollups VALUES(2,2,29984880,5,1,0,X'8e0101');
INSERT INTO rollups VALUES(2,3,29984880,8,1,0,X'');
INSERT INTO rollups VALUES(2,4,29984880,9,1,0,X'');
CREATE TABLE refusals (
    id          INTEGER PRIMARY KEY, -- grows by each row's size, so that a range of ids bounds them
    at          INTEGER NOT NULL,
    subject     TEXT NOT NULL,
    code        TEXT NOT NULL,
    message     TEXT NOT NULL,
    instance_id TEXT,
    body        BLOB NOT NULL
) STRICT;
CREATE TABLE awaited_copies (
    digest BLOB PRIMARY KEY,
    copies INTEGER NOT NULL
) STRICT, WITHOUT ROWID;
CREATE INDEX runs_by_time ON runs (started_at);
CREATE INDEX runs_by_end ON runs (ended_at) WHERE ended_at IS NOT NULL;
CREATE INDEX runs_by_type ON runs (type, started_at);
CREATE INDEX runs_by_reason ON runs (failure_reason, started_at) WHERE failure_reason IS NOT NULL;
CREATE INDEX runs_by_kind ON runs (status, type, failure_reason, failed_step, started_at);
CREATE INDEX ends_by_kind ON runs (status, type, failure_reason, failed_step, ended_at)
    WHERE ended_at IS NOT NULL;
CREATE INDEX runs_by_parent ON runs (parent) WHERE parent IS NOT NULL;
CREATE INDEX runs_by_finish ON runs (finished_clock) WHERE finished_clock IS NOT NULL;
CREATE INDEX runs_in_queue ON runs (type, concurrency_key, priority DESC) WHERE status = 'queued';
CREATE VIEW ids AS
    SELECT hash, run FROM newest_ids UNION ALL
    SELECT hash, run FROM recent_ids UNION ALL
    SELECT hash, run FROM older_ids;
CREATE INDEX parked_by_due ON parked (type, due_clock) WHERE due_clock IS NOT NULL;
CREATE INDEX parked_by_wake ON parked (wakes_at) WHERE wakes_at IS NOT NULL;
CREATE INDEX parked_in_line ON parked (subject, type, priority DESC, ticket)
    WHERE subject IS NOT NULL;
CREATE INDEX history_by_run ON history (run);
CREATE INDEX series_by_family ON series (family, label);
COMMIT;
PRAGMA application_id = 1396925806; PRAGMA user_version = 1;
