ctl_sources += files(
  'alerts.c',
  'failures.c',
  'failures_view.c',
  'figures.c',
  'question.c',
  'stats.c',
  'stats_view.c',
)
ctl_uses += alert_rule
