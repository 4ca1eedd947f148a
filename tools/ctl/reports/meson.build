ctl_sources += files(
  'export.c',
  'find.c',
  'get.c',
  'report_view.c',
  'reports.c',
  'results.c',
)
