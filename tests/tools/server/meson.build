suites = [
  {'name': 'broker', 'uses': [common]},
  {'name': 'server'},
  {'name': 'settings'},
  {'name': 'stored_columns', 'uses': [sqlite]},
]
