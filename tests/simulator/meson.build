# Whoever uses it brings chance, the clocks and the log.
bare_wraps = []
foreach name : [
  'db_begin',
  'db_commit',
  'log_line',
  'sc_monotonic_ns',
  'sc_random_hex',
  'sc_wall_clock_ns',
]
  bare_wraps += '-Wl,--wrap=' + name
endforeach
bare_engine = declare_dependency(
  sources: files('../support/machine.c', 'bare_service.c'),
  dependencies: engine,
  link_args: bare_wraps,
)

wrapped = []
foreach name : ['sc_foreign_header', 'sc_is_no_responders']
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
  dependencies: bare_engine,
  link_args: wrapped,
  kwargs: from_root,
)

suites += {'name': 'seeds'}
