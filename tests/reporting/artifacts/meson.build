suites = []
