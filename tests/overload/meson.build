scenario = files('../engine/scenario.c')
suites += {'name': 'flood', 'uses': [sqlite], 'sources': scenario}
suites += {'name': 'queues', 'uses': [engine]}
