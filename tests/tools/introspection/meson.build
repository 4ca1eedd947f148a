suites += {'name': 'relations', 'uses': [introspection]}
suites += {'name': 'sql', 'sources': files('../ctl/ctl.c'), 'uses': [sqlite]}
