foreach name : ['authoring', 'backup', 'command_line', 'connection', 'operating', 'reports', 'runs']
  suites += {'name': name, 'sources': files('ctl.c'), 'uses': [sqlite]}
endforeach
