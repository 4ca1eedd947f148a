ctl_sources += files(
  'csv.c',
  'find.c',
  'get.c',
  'report_view.c',
  'reports.c',
  'results.c',
)
