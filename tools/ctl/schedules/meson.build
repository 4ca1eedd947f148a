ctl_sources += files(
  'backfill.c',
  'calendars.c',
  'holiday_file.c',
  'jobs.c',
  'next.c',
  'schedules.c',
)
ctl_uses += sources
