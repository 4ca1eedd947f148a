subdir('common')
subdir('alerts')
subdir('dashboard')
subdir('server')
subdir('introspection')
subdir('ctl')
subdir('examples')
subdir('schemas')
subdir('bench')

# Defined here so that both are built into this folder.
executable('engine-server', server_sources, dependencies: server_uses, kwargs: from_root)
executable('engine-ctl', ctl_sources, dependencies: ctl_uses, kwargs: from_root)
