source_helpers = [artifact_helpers, files('helpers.c')]
suites = [
  {'name': 'spelling', 'uses': [sources]},
  {'name': 'source', 'uses': [sources]},
  {'name': 'report', 'uses': [reporting], 'sources': files('../reports.c')},
]
foreach name : ['gather', 'ore', 'shaping', 'shortcuts', 'sqlite']
  suites += {'name': name, 'uses': [sources], 'sources': source_helpers}
endforeach
