ctl_sources = files(
  'broker.c',
  'cells.c',
  'command_line.c',
  'completion.c',
  'ctl.c',
  'help.c',
  'input.c',
  'interrupt.c',
  'listing.c',
  'main.c',
  'moment.c',
  'output.c',
  'session.c',
  'table.c',
  'tone.c',
  'verbs.c',
  'watch.c',
)
ctl_uses = [client, common, render, timetable, dependency('smartcols', include_type: 'system')]

subdir('project')
subdir('bench')
subdir('reports')
subdir('runs')
subdir('schedules')
subdir('server')
subdir('stats')
subdir('sql')
subdir('worker')
subdir('workflows')
