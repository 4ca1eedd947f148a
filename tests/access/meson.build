foreach name : ['credentials', 'permissions']
  suites += {'name': name, 'sources': files('guarded.c', '../install/follow.c', '../tools/ctl/ctl.c')}
endforeach
