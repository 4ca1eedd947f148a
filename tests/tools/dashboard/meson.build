suites = [{'name': 'browser'}, {'name': 'http'}]
