server_sources = files(
  'address.c',
  'broker.c',
  'main.c',
  'options.c',
  'roles.c',
  'settings.c',
  'settings_file.c',
)
server_uses = [common, compute, dashboard, engine, reporting, scheduler]
