foreach name : ['authoring', 'command_line', 'connection', 'reports', 'runs']
  suites += {'name': name, 'sources': files('ctl.c')}
endforeach
