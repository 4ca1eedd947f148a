suites = []
foreach name : ['definitions', 'deliver', 'doc', 'inquiries', 'instances', 'recovery', 'results', 'reuse', 'schedule', 'steps', 'trigger']
  suites += {'name': name, 'uses': [reporting], 'sources': files('artifacts/helpers.c', 'reports.c')}
endforeach
