source_helpers = [artifact_helpers, files('helpers.c')]
suites = [
  {'name': 'spelling', 'uses': [sources]},
  {'name': 'source', 'uses': [sources]},
  {'name': 'gather', 'uses': [sources], 'sources': source_helpers},
]
