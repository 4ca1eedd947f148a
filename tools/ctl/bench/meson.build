ctl_sources += files(
  'bench.c',
  'figures.c',
  'limit.c',
  'load.c',
  'real.c',
  'usage.c',
  'work.c',
)
