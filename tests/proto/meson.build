suites = [{'name': 'times'}]
