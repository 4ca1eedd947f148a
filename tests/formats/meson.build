suites = [{'name': 'upgrade', 'uses': [reporting], 'sources': files('../reporting/reports.c')}]

executable('formats-leave-open',
  'leave_open.c',
  '../reporting/reports.c',
  dependencies: [support, reporting],
  kwargs: from_root,
)
