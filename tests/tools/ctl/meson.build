foreach name : ['authoring', 'backup', 'bench', 'command_line', 'connection', 'operating', 'reports', 'runs']
  suites += {'name': name, 'sources': files('ctl.c'), 'uses': [sqlite]}
endforeach
suites += {'name': 'tones', 'sources': files('../../../tools/ctl/tone.c')}
