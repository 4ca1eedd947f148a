foreach name : ['credentials', 'permissions']
  suites += {'name': name, 'sources': files('guarded.c', '../tools/ctl/ctl.c')}
endforeach
