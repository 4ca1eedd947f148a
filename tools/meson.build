subdir('common')
subdir('alerts')
subdir('dashboard')
subdir('server')
subdir('introspection')
subdir('ctl')
subdir('schemas')
if is_for_development
  subdir('examples')
  subdir('bench')
endif

# Defined here so that both are built into this folder.
engine_server = executable('engine-server', server_sources,
  dependencies: server_uses,
  install: true,
  kwargs: from_root,
)
engine_ctl = executable('engine-ctl', ctl_sources,
  dependencies: ctl_uses,
  install: true,
  kwargs: from_root,
)

subdir('packaging')
