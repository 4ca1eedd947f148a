chaos_options = {
  'c_args': [
    '-DCHAOS_SOURCE="@0@"'.format(meson.current_source_dir()),
    '-DBUILD_ROOT="@0@"'.format(meson.project_build_root()),
  ],
  'dependencies': [client, glib, sqlite],
} + from_root

executable('worker', 'fault.c', 'ledger.c', 'line.c', 'worker.c', kwargs: chaos_options)

chaos = executable('chaos',
  'cast.c',
  'clock.c',
  'fault.c',
  'ledger.c',
  'leftovers.c',
  'line.c',
  'main.c',
  'questions.c',
  'reports.c',
  'sagas.c',
  'storm.c',
  'tally.c',
  kwargs: chaos_options,
)

# Not Check suites, whose limit on time would take a slow machine for a fault.
foreach name, arguments : {
  'roles_apart': ['--kills', '14'],
  'all_in_one': ['--kills', '8', '--all-in-one'],
}
  test(name, chaos, args: arguments + '--hurry', suite: 'chaos', timeout: 600)
endforeach
