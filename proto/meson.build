proto_uses = [cjson]
proto_library = static_library('proto',
  'alerts.c',
  'answer.c',
  'arena.c',
  'buffer.c',
  'cron.c',
  'error.c',
  'json.c',
  'json_equal.c',
  'json_validate.c',
  'months.c',
  'names.c',
  'random.c',
  'reader.c',
  'reports.c',
  'stats.c',
  'times.c',
  'utf8.c',
  'vocabulary.c',
  dependencies: proto_uses,
  kwargs: from_root,
)
proto = declare_dependency(link_with: proto_library, dependencies: proto_uses)
layers += {'library': proto_library, 'uses': proto_uses}

subdir('client')
