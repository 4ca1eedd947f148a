# tests/install/run has the rest, which needs builds of its own and root.
foreach name : ['completion', 'files', 'tutorials']
  suites += {'name': name, 'sources': files('follow.c', '../tools/ctl/ctl.c')}
endforeach
