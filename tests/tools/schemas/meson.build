suites = [{'name': 'schemas'}]
