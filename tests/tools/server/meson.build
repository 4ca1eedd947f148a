suites = [{'name': 'broker', 'uses': [common]}, {'name': 'server'}, {'name': 'settings'}]
