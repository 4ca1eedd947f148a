suites = [{'name': 'json'}, {'name': 'names'}, {'name': 'reader'}, {'name': 'times'}]
