chaos_options = {
  'c_args': [
    '-DCHAOS_SOURCE="@0@"'.format(meson.current_source_dir()),
    '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
  ],
  'dependencies': [client, glib, sqlite],
} + from_root

executable('worker', 'fault.c', 'ledger.c', 'line.c', 'worker.c', kwargs: chaos_options)

# The cluster test has the same load, supervisor and audits.
chaos_parts = declare_dependency(
  link_with: static_library('chaos',
    '../support/machine.c',
    'cast.c',
    'clock.c',
    'fault.c',
    'ledger.c',
    'leftovers.c',
    'line.c',
    'processes.c',
    'questions.c',
    'reports.c',
    'sagas.c',
    'seeded.c',
    'tally.c',
    'workplace.c',
    kwargs: chaos_options,
  ),
  dependencies: chaos_options['dependencies'],
)

chaos = executable('chaos',
  'lineup.c',
  'main.c',
  'storm.c',
  kwargs: chaos_options + {'dependencies': chaos_parts},
)

# Not Check suites, whose limit on time would take a slow machine for a fault.
foreach name, arguments : {
  'roles_apart': ['--kills', '14'],
  'all_in_one': ['--kills', '8', '--all-in-one'],
}
  test(name, chaos, args: arguments + '--hurry', suite: 'chaos', timeout: 600)
endforeach
