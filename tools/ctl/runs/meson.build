ctl_sources += files(
  'run_view.c',
  'runs.c',
)
