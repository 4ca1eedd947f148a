ctl_sources += files(
  'bulk.c',
  'dispatch.c',
  'feed.c',
  'filter.c',
  'history.c',
  'one_run.c',
  'repair.c',
  'run_view.c',
  'runs.c',
  'step_subjects.c',
  'volley.c',
)
