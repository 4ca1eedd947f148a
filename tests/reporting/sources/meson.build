suites = [
  {'name': 'spelling', 'uses': [sources]},
  {'name': 'source', 'uses': [sources]},
  {'name': 'gather', 'uses': [sources], 'sources': artifact_helpers},
]
