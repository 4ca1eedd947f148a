subdir('core')
subdir('runtime')

engine_uses = [core, runtime, crypto]
engine_library = static_library('engine',
  'engine.c',
  'drive/dispatcher.c',
  'drive/runner.c',
  'intake/catch.c',
  'intake/catch_stream.c',
  'intake/define.c',
  'intake/judge.c',
  'intake/ledger.c',
  'intake/operators.c',
  'intake/start.c',
  'intake/workers.c',
  'query/definitions.c',
  'query/instance.c',
  'query/instances.c',
  'query/refusals.c',
  'query/status.c',
  'store/catalog.c',
  'store/refusals.c',
  'store/runs.c',
  'clock.c',
  embed.process('store/schema.sql'),
  dependencies: engine_uses,
  kwargs: from_root,
)
engine = declare_dependency(link_with: engine_library, dependencies: engine_uses)
layers += {'library': engine_library, 'uses': engine_uses}
