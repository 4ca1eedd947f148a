suites = [
  {'name': 'chaos', 'uses': [engine]},
  {'name': 'clock', 'uses': [engine]},
  {'name': 'definition', 'uses': [core]},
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
  'waits',
]
  suites += {'name': name, 'sources': files('scenario.c'), 'uses': [sqlite]}
endforeach
