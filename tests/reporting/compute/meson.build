compute_helpers = artifact_helpers + files('helpers.c')
batch_helpers = artifact_helpers + files('batches.c', '../reports.c')

suites = [
  {'name': 'child', 'uses': [compute], 'sources': artifact_helpers},
  {'name': 'sandbox', 'uses': [compute], 'sources': compute_helpers},
  {'name': 'sql_app', 'uses': [compute], 'sources': compute_helpers},
  {'name': 'node', 'uses': [compute], 'sources': compute_helpers},
  {'name': 'queries', 'uses': [reporting], 'sources': batch_helpers},
  {'name': 'programs', 'uses': [reporting], 'sources': batch_helpers},
  {'name': 'ore', 'uses': [reporting], 'sources': batch_helpers},
]
