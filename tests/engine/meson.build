suites = [
  {'name': 'catch_stream', 'uses': [engine]},
  {'name': 'clock', 'uses': [engine]},
  {'name': 'copies', 'uses': [engine]},
  {'name': 'definition', 'uses': [core]},
  {'name': 'ids', 'uses': [engine]},
  {'name': 'rollups', 'uses': [engine]},
  {'name': 'search', 'uses': [engine]},
  {'name': 'task', 'uses': [core]},
]

foreach name : [
  'answers',
  'catch',
  'children',
  'compensation',
  'for_each',
  'limits',
  'manual',
  'queries',
  'queues',
  'recovery',
  'repair',
  'retention',
  'starts',
  'stats',
  'waits',
]
  suites += {'name': name, 'sources': files('scenario.c'), 'uses': [sqlite]}
endforeach

# Elections take seconds, so this one is run by name: build/tests/engine/cluster
executable('cluster', 'cluster_test.c', 'scenario.c', dependencies: support, kwargs: from_root)
