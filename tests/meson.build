support_uses = [check, client, glib]
support = declare_dependency(
  link_with: static_library('support',
    'support/database.c',
    'support/doc.c',
    'support/json.c',
    'support/machine.c',
    'support/process.c',
    'support/published.c',
    'support/responder.c',
    'support/suite.c',
    'support/world.c',
    c_args: [
      '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
      '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
    ],
    dependencies: support_uses + sqlite,
    kwargs: from_root,
  ),
  dependencies: support_uses,
)

# Each folder lists its suites: {'name': NAME of NAME_test.c, 'uses': [...], 'sources': [...]}.
foreach folder : [
  'access',
  'chaos',
  'client',
  'disk',
  'engine',
  'formats',
  'simulator', # before fuzz, which uses its bare_engine
  'fuzz',
  'install',
  'overload',
  'proto',
  'reporting',
  'reporting/artifacts',
  'reporting/catalogue',
  'reporting/compute',
  'reporting/render',
  'reporting/sources',
  'reporting/sql',
  'runtime',
  'scheduler',
  'threads',
  'tools/alerts',
  'tools/bench',
  'tools/ctl',
  'tools/dashboard',
  'tools/introspection',
  'tools/schemas',
  'tools/server',
]
  suites = []
  subdir(folder)
  foreach suite : suites
    test(suite['name'],
      executable('@0@-@1@'.format(folder.underscorify(), suite['name'].underscorify()),
        folder / suite['name'] + '_test.c',
        suite.get('sources', []),
        dependencies: [support] + suite.get('uses', []),
        kwargs: from_root,
      ),
      suite: folder.split('/')[0],
      timeout: 300,
    )
  endforeach
endforeach

subdir('cluster')
