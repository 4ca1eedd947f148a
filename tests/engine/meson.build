suites = [
  {'name': 'clock', 'uses': [engine]},
  {'name': 'definition', 'uses': [core]},
  {'name': 'rollups', 'uses': [engine]},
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
