suites = [
  {'name': 'examples'},
  {'name': 'group', 'sources': files('puppet.c')},
  {'name': 'program', 'sources': files('../tools/ctl/ctl.c')},
  {'name': 'runs', 'sources': files('puppet.c')},
  {'name': 'saga', 'uses': [runtime]},
  {'name': 'worker', 'sources': files('puppet.c')},
]
