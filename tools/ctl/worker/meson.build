ctl_sources += files(
  'program.c',
  'worker.c',
)
