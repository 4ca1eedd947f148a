/* subjects.h: the subjects and headers of the workflow contract. */
#pragma once

#define SC_WORKFLOW_PREFIX "workflow.v1."

#define SC_SUBJECT_START SC_WORKFLOW_PREFIX "start"
#define SC_SUBJECT_DEFINITIONS_PUT SC_WORKFLOW_PREFIX "definitions.put"
#define SC_SUBJECT_DEFINITIONS_GET SC_WORKFLOW_PREFIX "definitions.get"
#define SC_SUBJECT_DEFINITIONS_LIST SC_WORKFLOW_PREFIX "definitions.list"
#define SC_SUBJECT_STEP_COMPLETED SC_WORKFLOW_PREFIX "events.step-completed"
#define SC_SUBJECT_HEARTBEAT SC_WORKFLOW_PREFIX "events.heartbeat"
#define SC_SUBJECT_GET_RESULT SC_WORKFLOW_PREFIX "steps.get-result"
#define SC_SUBJECT_INSTANCES_GET SC_WORKFLOW_PREFIX "instances.get"
#define SC_SUBJECT_INSTANCES_LIST SC_WORKFLOW_PREFIX "instances.list"
#define SC_SUBJECT_INSTANCES_CANCEL SC_WORKFLOW_PREFIX "instances.cancel"
#define SC_SUBJECT_INSTANCES_RETRY SC_WORKFLOW_PREFIX "instances.retry"
#define SC_SUBJECT_INSTANCES_RESOLVE SC_WORKFLOW_PREFIX "instances.resolve"
#define SC_SUBJECT_INSTANCES_SIGNAL SC_WORKFLOW_PREFIX "instances.signal"
#define SC_SUBJECT_INSTANCES_HISTORY SC_WORKFLOW_PREFIX "instances.history"
#define SC_SUBJECT_INSTANCES_WHY SC_WORKFLOW_PREFIX "instances.why"
#define SC_SUBJECT_DISPATCH_PAUSE SC_WORKFLOW_PREFIX "dispatch.pause"
#define SC_SUBJECT_DISPATCH_RESUME SC_WORKFLOW_PREFIX "dispatch.resume"
#define SC_SUBJECT_DISPATCH_RATE SC_WORKFLOW_PREFIX "dispatch.rate"
#define SC_SUBJECT_WORKFLOW_TRIGGER SC_WORKFLOW_PREFIX "trigger"
#define SC_SUBJECT_STATS_QUERY SC_WORKFLOW_PREFIX "stats.query"
#define SC_SUBJECT_STATS_LABELS SC_WORKFLOW_PREFIX "stats.labels"
#define SC_SUBJECT_STATS_ENDS SC_WORKFLOW_PREFIX "stats.ends"
#define SC_SUBJECT_STATS_REBUILD SC_WORKFLOW_PREFIX "stats.rebuild"
#define SC_SUBJECT_WORKERS_LIST SC_WORKFLOW_PREFIX "workers.list"
#define SC_SUBJECT_REFUSED_LIST SC_WORKFLOW_PREFIX "refused.list"
#define SC_SUBJECT_STATUS SC_WORKFLOW_PREFIX "status"
#define SC_SUBJECT_PRESENCE SC_WORKFLOW_PREFIX "presence"

/* Followed by the run's type. */
#define SC_FINISHED_PREFIX SC_WORKFLOW_PREFIX "finished."

/* On a start. */
#define SC_HEADER_OWNER "X-Workflow-Owner"
#define SC_HEADER_TRACEPARENT "traceparent"

/* On a command. */
#define SC_HEADER_STEP_ID "X-Workflow-Step-Id"
#define SC_HEADER_INSTANCE_ID "X-Workflow-Instance-Id"
#define SC_HEADER_ATTEMPT "X-Workflow-Attempt"
#define SC_HEADER_HEARTBEAT_MS "X-Workflow-Heartbeat-Ms"
#define SC_HEADER_CORRELATION_ID "X-Correlation-Id"

/* On a worker's reply. */
#define SC_HEADER_OUTCOME "X-Workflow-Outcome"
#define SC_HEADER_MESSAGE "X-Workflow-Message"
#define SC_HEADER_RETRY "X-Workflow-Retry"
#define SC_HEADER_WORKER "X-Workflow-Worker"
#define SC_HEADER_EFFECT "X-Workflow-Effect"
#define SC_RETRY_NEVER "never"
#define SC_EFFECT_POSSIBLE "possible"

/* On any refusal, as NATS services set them. */
#define SC_HEADER_SERVICE_ERROR "Nats-Service-Error"
#define SC_HEADER_SERVICE_ERROR_CODE "Nats-Service-Error-Code"
