artifact_helpers = files('helpers.c')

suites = [
  {'name': 'store', 'uses': [artifacts], 'sources': artifact_helpers},
  {'name': 'tarball', 'uses': [artifacts], 'sources': artifact_helpers},
]
