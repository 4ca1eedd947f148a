server_sources = files(
  'address.c',
  'broker.c',
  'main.c',
  'options.c',
  'roles.c',
  'settings.c',
  'settings_file.c',
  'stand_in.c',
)
server_uses = [alerts, common, compute, dashboard, engine, reporting, scheduler]
