# The rig's own __wrap_sc_wall_clock_ns() stands in for the wall clock.
own_clock = declare_dependency(link_args: '-Wl,--wrap=sc_wall_clock_ns')
helpers = files('helpers.c')

suites = [
  {'name': 'cron'},
  {'name': 'zone', 'uses': [runtime]},
  {'name': 'timetable', 'uses': [timetable]},
  {'name': 'jobs', 'uses': [scheduler], 'sources': helpers},
  {'name': 'crash', 'sources': helpers},
  {'name': 'verbs', 'sources': helpers + files('../tools/ctl/ctl.c')},
]
foreach name : ['backfill', 'calendars', 'firings', 'history']
  suites += {'name': name, 'uses': [scheduler, own_clock], 'sources': helpers + files('rig.c')}
endforeach
