scenario = files('../engine/scenario.c')
suites += {'name': 'flood', 'uses': [sqlite], 'sources': scenario}
suites += {'name': 'queues', 'uses': [engine]}
suites += {'name': 'limits'}
suites += {'name': 'refusals', 'sources': scenario}
suites += {'name': 'text', 'sources': scenario}
suites += {
  'name': 'reports',
  'uses': [reporting],
  'sources': files(
    '../reporting/artifacts/helpers.c',
    '../reporting/reports.c',
  ),
}
