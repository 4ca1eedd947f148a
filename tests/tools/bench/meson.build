suites = [{'name': 'bench'}]
