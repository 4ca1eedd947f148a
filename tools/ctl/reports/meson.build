ctl_sources += files(
  'export.c',
  'diff_view.c',
  'find.c',
  'get.c',
  'inquiries.c',
  'report_view.c',
  'reports.c',
  'results.c',
)
