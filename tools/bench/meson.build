executable('engine-bench',
  'fill.c',
  'main.c',
  'services.c',
  embed.process('workflows.json'),
  dependencies: [engine, libm],
  kwargs: from_root,
)
