ctl_sources += files(
  'definitions.c',
)
