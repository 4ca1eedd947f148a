# The suite's own __wrap_sc_wall_clock_ns() stands in for the wall clock.
own_clock = declare_dependency(link_args: '-Wl,--wrap=sc_wall_clock_ns')
helpers = files('helpers.c')

suites = [
  {'name': 'cron'},
  {'name': 'zone', 'uses': [runtime]},
  {'name': 'timetable', 'uses': [timetable]},
  {'name': 'jobs', 'uses': [scheduler], 'sources': helpers},
  {'name': 'firings', 'uses': [scheduler, own_clock], 'sources': helpers},
  {'name': 'crash', 'sources': helpers},
]
