suites = [
  {'name': 'outbox', 'uses': [runtime], 'sources': files('rig.c')},
  {'name': 'service', 'uses': [runtime], 'sources': files('rig.c')},
]
