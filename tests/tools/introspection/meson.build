suites += {'name': 'relations', 'uses': [introspection]}
suites += {'name': 'sql', 'sources': files('../ctl/ctl.c'), 'uses': [sqlite]}
suites += {'name': 'stored_columns', 'uses': [sqlite]}
suites += {'name': 'bench'}
