// The answers that the pages read, as doc/ states them, and the types that the modules share.

/** RFC 3339. */
type Instant = string;
type Texts = Record<string, string>;

type Metrics = Record<'count' | 'open' | 'failed' | 'warned' | 'retries', number> &
  Record<'failure_rate' | 'p50_ns' | 'p95_ns' | 'p99_ns', number | null> & {
    duration_histogram: Bin[];
  };
type Bin = [from_ns: number, below_ns: number, count: number];
type StatsRow = Metrics &
  Record<'at' | 'type' | 'status' | 'step' | 'kind', string> &
  Record<'failure_reason' | 'failed_step', string | null>;

interface Timed {
  started_at: Instant | null;
  ended_at: Instant | null;
  duration_ns: number | null;
}

interface RunSummary
  extends Timed, Record<'failure_reason' | 'failed_step' | 'error' | 'parent', string | null> {
  instance_id: string;
  type: string;
  version: number;
  status: string;
  labels: Texts;
  started_at: Instant;
}

interface Run extends RunSummary {
  correlation_id: string | null;
  priority: number;
  paused: boolean;
  left_in_place: string[];
  steps: Step[];
  compensations: Step[];
  steps_omitted?: number;
  compensations_omitted?: number;
}

interface Step
  extends
    Timed,
    Record<'subject' | 'worker' | 'waiting_for', string | null>,
    Partial<
      Record<
        'error' | 'warning' | 'sleep' | 'wait' | 'workflow' | 'fail' | 'child' | 'wakes_at',
        string | null
      >
    > {
  name: string;
  step_id: string;
  status: string;
  attempts: number;
  /** Only a compensation has it. */
  index?: number | null;
  items?: Record<'total' | 'completed' | 'failed' | 'open', number>;
  log?: { level: string; message: string }[];
}

interface RunEvent extends Record<'step' | 'worker' | 'child' | 'message', string | null> {
  at: Instant;
  event: string;
  index: number | null;
  compensation: boolean;
}

interface EngineStatus {
  version: string;
  open_runs: number;
  queued_runs: number;
  all_paused: boolean;
  paused: string[];
  rates: Texts;
  subjects: ({ subject: string } & Record<'unanswered' | 'waiting' | 'no_worker', number>)[];
}

interface StepWorker extends Record<'completed' | 'warned' | 'failed' | 'busy', number> {
  subject: string;
  worker: string | null;
  last_heard_at: Instant;
  duration_histogram: Bin[];
}

interface ReportDefinition extends Record<'name' | 'stored_at' | 'concurrency_policy', string> {
  version: number;
  schedule: { cron: string; time_zone?: string } | null;
}

interface ReportSummary
  extends
    Record<'report_instance_id' | 'definition' | 'as_of' | 'state' | 'created_at', string>,
    Record<
      'rerun_of' | 'superseded_by' | 'trigger_run' | 'instance_id' | 'started_at' | 'ended_at',
      string | null
    > {
  version: number;
  current: boolean;
  overridden: string[];
  substituted: string[];
  failure: { step: string | null; reason: string; message: string } | null;
}

interface ReportInstance extends ReportSummary {
  warnings: { step: string; message: string }[];
  inputs: (Record<'source' | 'sha256', string> &
    Partial<
      Record<'file' | 'report' | 'report_instance_id' | 'table', string> &
        Record<'bytes' | 'rows', number>
    >)[];
  reused: Record<'work' | 'report_instance_id', string>[];
  tables: { name: string; rows: number; columns: string[] }[];
  deliveries: (Record<'delivery_id' | 'state', string> &
    Record<'folder' | 'subject' | 'cause', string | null>)[];
}

interface Firing extends Record<
  'id' | 'last_scheduled_at' | 'reason' | 'note' | 'message',
  string | null
> {
  scheduled_at: Instant;
  as_of: string;
  count: number;
  state: string;
  answer: { instance_id?: unknown; report_instance_id?: unknown } | null;
}

interface Job
  extends
    Record<'name' | 'cron' | 'time_zone' | 'catch_up' | 'subject', string>,
    Record<'next_at' | 'paused_at' | 'warning', string | null> {
  calendars?: string[];
  unanswered: number;
  last_firing: Firing | null;
}

interface AlertRule
  extends
    Record<'name' | 'severity' | 'condition' | 'state', string>,
    Record<'description' | 'value_text' | 'evaluated_at' | 'cause', string | null> {
  notify: string[];
  undelivered: number;
  alerts: Record<'state' | 'since' | 'text', string>[];
}

interface Notice extends Record<'id' | 'event' | 'rule' | 'at' | 'text', string> {
  deliveries: { target: string; state: string; cause: string | null }[];
}

type Paged<Members> = Members & { cursor: string | null };

/** By subject. The relay's list in relay.c has the same ones. */
interface Answers {
  'workflow.v1.status': EngineStatus;
  'workflow.v1.stats.query': { total: Metrics; rows: StatsRow[] };
  'workflow.v1.stats.labels': Paged<{ labels: { name: string; values: string[] }[] }>;
  'workflow.v1.workers.list': Paged<{ workers: StepWorker[] }>;
  'workflow.v1.refused.list': Paged<{
    refused: Record<'at' | 'subject' | 'code' | 'message' | 'body', string>[];
  }>;
  'workflow.v1.definitions.list': Paged<{ definitions: { type: string }[] }>;
  'workflow.v1.instances.list': Paged<{ instances: RunSummary[] }>;
  'workflow.v1.instances.get': { instance: Run };
  'workflow.v1.instances.history': Paged<{ history: RunEvent[] }>;
  'workflow.v1.instances.why': { why: string };
  'workflow.v1.instances.retry': {};
  'workflow.v1.instances.cancel': {};
  'workflow.v1.instances.signal': { duplicate: boolean; awaited: boolean };
  'workflow.v1.instances.resolve': {};
  'reporting.v1.definitions.list': Paged<{ definitions: ReportDefinition[] }>;
  'reporting.v1.definitions.get': {};
  'reporting.v1.instances.list': Paged<{ instances: ReportSummary[] }>;
  'reporting.v1.instances.get': { instance: ReportInstance };
  'reporting.v1.results.get': Paged<{ columns: string[]; rows: (string | number | null)[][] }>;
  'reporting.v1.ops.rerun_report_instance': { report_instance_id: string };
  'reporting.v1.ops.cancel_report_instance': {};
  'scheduler.v1.jobs.list': Paged<{ jobs: Job[] }>;
  'scheduler.v1.jobs.get': { job: Job };
  'scheduler.v1.jobs.history': Paged<{ history: Firing[] }>;
  'scheduler.v1.jobs.pause': {};
  'scheduler.v1.jobs.resume': {};
  'alerts.v1.rules.list': Paged<{ rules: AlertRule[] }>;
  'alerts.v1.history': Paged<{ history: Notice[] }>;
}

type Props = Record<string, string | number | boolean | null | undefined | ((event: any) => void)>;

/** An element as it should be. `key` is its identity among its siblings. */
interface Sketch {
  tag: string;
  props: Props;
  children: (Sketch | string)[];
}
type Child = Sketch | string | number | false | null | undefined | Child[];

/** A page asks for what it shows, and gives a function that draws that. */
type Page = (query: URLSearchParams) => Promise<() => Child>;
