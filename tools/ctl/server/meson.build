ctl_sources += files(
  'server.c',
)
