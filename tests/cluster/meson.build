# Not a test of Meson's: it takes minutes, and tests/cluster/run runs it.
executable('cluster',
  'main.c',
  'network.c',
  'scenes.c',
  'site.c',
  'stream.c',
  'units.c',
  c_args: '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
  dependencies: [chaos_parts, minio],
  kwargs: from_root,
)
