foreach name : ['authoring', 'backup', 'bench', 'command_line', 'connection', 'operating', 'reports', 'runs']
  suites += {'name': name, 'sources': files('ctl.c'), 'uses': [sqlite]}
endforeach
suites += {'name': 'stats', 'sources': files('ctl.c', '../../reporting/reports.c'), 'uses': [reporting]}
suites += {'name': 'tones', 'sources': files('../../../tools/ctl/tone.c')}
