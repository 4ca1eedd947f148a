compute_helpers = artifact_helpers + files('helpers.c')

suites = [
  {'name': 'child', 'uses': [compute], 'sources': artifact_helpers},
  {'name': 'sandbox', 'uses': [compute], 'sources': compute_helpers},
  {'name': 'sql_app', 'uses': [compute], 'sources': compute_helpers},
  {'name': 'node', 'uses': [compute], 'sources': compute_helpers},
]
