suites = [
  {'name': 'examples'},
  {'name': 'runs', 'sources': files('puppet.c')},
  {'name': 'worker', 'sources': files('puppet.c')},
]
