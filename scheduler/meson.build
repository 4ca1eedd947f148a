# Apart from the service, for programs that only ask when a cron fires.
timetable_library = static_library('timetable',
  'timetable.c',
  dependencies: runtime,
  kwargs: from_root,
)
timetable = declare_dependency(link_with: timetable_library, dependencies: runtime)
layers += {'library': timetable_library, 'uses': [runtime]}

scheduler_uses = [runtime, timetable]
scheduler_library = static_library('scheduler',
  'backfill.c',
  'calendars.c',
  'firings.c',
  'history.c',
  'holidays.c',
  'job.c',
  'jobs.c',
  'scheduler.c',
  'views.c',
  embed.process('schema.sql'),
  dependencies: scheduler_uses,
  kwargs: from_root,
)
scheduler = declare_dependency(link_with: scheduler_library, dependencies: scheduler_uses)
layers += {'library': scheduler_library, 'uses': scheduler_uses}
