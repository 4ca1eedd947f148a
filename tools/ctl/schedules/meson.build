ctl_sources += files(
  'schedules.c',
)
