executable('engine-bench',
  'fill.c',
  'main.c',
  'queries.c',
  'retention.c',
  'server.c',
  'services.c',
  'throughput.c',
  embed.process('workflows.json'),
  dependencies: [common, engine, libm],
  kwargs: from_root,
)

# The linker finds every function of the rollups here, and so leaves the engine's own out.
executable('engine-server-without-rollups', server_sources, 'no_rollups.c',
  dependencies: server_uses,
  kwargs: from_root,
)
