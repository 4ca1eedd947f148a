wrapped = []
foreach name : [
  'RAND_bytes',
  'db_begin',
  'db_commit',
  'log_line',
  'sc_foreign_header',
  'sc_is_no_responders',
  'sc_monotonic_ns',
  'sc_wall_clock_ns',
  'statvfs64',
]
  wrapped += '-Wl,--wrap=' + name
endforeach

executable('simulator',
  'actors.c',
  'audit.c',
  'main.c',
  'model.c',
  'network.c',
  'plan.c',
  'process.c',
  'sim.c',
  'world.c',
  dependencies: engine,
  link_args: wrapped,
  kwargs: from_root,
)

suites += {'name': 'seeds'}
