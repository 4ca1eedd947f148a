#include "proto/alerts.h"

static const char *const signals[] = {
    [SC_SIGNAL_STATS] = "stats",
    [SC_SIGNAL_BACKLOG] = "backlog",
    [SC_SIGNAL_NO_WORKER] = "no_worker",
    [SC_SIGNAL_REPORT_LATE] = "report_late",
};
const struct sc_vocabulary sc_alert_signals = SC_VOCABULARY(signals);

static const char *const states[] = {
    [SC_ALERT_NEW] = "new",         [SC_ALERT_NO_DATA] = "no_data", [SC_ALERT_OK] = "ok",
    [SC_ALERT_PENDING] = "pending", [SC_ALERT_BLIND] = "blind",     [SC_ALERT_FIRING] = "firing",
};
const struct sc_vocabulary sc_alert_states = SC_VOCABULARY(states);

static const char *const events[] = {
    [SC_NOTICE_FIRING] = "firing",       [SC_NOTICE_RESOLVED] = "resolved",
    [SC_NOTICE_WITHDRAWN] = "withdrawn", [SC_NOTICE_BLIND] = "blind",
    [SC_NOTICE_SIGHTED] = "sighted",     [SC_NOTICE_TEST] = "test",
};
const struct sc_vocabulary sc_notice_events = SC_VOCABULARY(events);

static const char *const notice_states[] = {
    [SC_NOTICE_WAITING] = "waiting",
    [SC_NOTICE_TAKEN] = "taken",
    [SC_NOTICE_ABANDONED] = "abandoned",
};
const struct sc_vocabulary sc_notice_states = SC_VOCABULARY(notice_states);
