suites = [{'name': 'values', 'uses': [sql]}]
foreach name : ['aggregates', 'arithmetic', 'parameters', 'sandbox']
  suites += {'name': name, 'uses': [sql], 'sources': artifact_helpers + files('helpers.c')}
endforeach
