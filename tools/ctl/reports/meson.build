ctl_sources += files(
  'csv.c',
  'report_view.c',
  'reports.c',
  'results.c',
)
