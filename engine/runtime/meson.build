runtime_uses = [client, glib, sqlite]
runtime_library = static_library('runtime',
  'connection.c',
  'db.c',
  'db_open.c',
  'disk.c',
  'host.c',
  'log.c',
  'mailbox.c',
  'outbox.c',
  'page.c',
  'presence.c',
  'request.c',
  'schedule.c',
  'service.c',
  'subprocess.c',
  'timers.c',
  'zone.c',
  embed.process('outbox.sql'),
  dependencies: runtime_uses,
  kwargs: from_root,
)
runtime = declare_dependency(link_with: runtime_library, dependencies: runtime_uses)
layers += {'library': runtime_library, 'uses': runtime_uses}
