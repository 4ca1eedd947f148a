compute_helpers = artifact_helpers + files('helpers.c')
report_helpers = artifact_helpers + files('../reports.c')

suites = [
  {'name': 'child', 'uses': [compute], 'sources': artifact_helpers},
  {'name': 'sql_app', 'uses': [compute], 'sources': compute_helpers},
  {'name': 'node', 'uses': [compute], 'sources': compute_helpers},
  {'name': 'queries', 'uses': [reporting], 'sources': report_helpers},
  {'name': 'programs', 'uses': [reporting], 'sources': report_helpers},
  {'name': 'ore', 'uses': [reporting], 'sources': report_helpers},
]
