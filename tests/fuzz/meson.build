# tests/fuzz/run compiles everything for libFuzzer. Any other build only replays the corpus.
is_fuzzing = '-fsanitize=fuzzer-no-link' in get_option('c_args')

lone_engine = declare_dependency(sources: 'lone_engine.c', dependencies: bare_engine)
holiday_file = declare_dependency(
  sources: '../../tools/ctl/schedules/holiday_file.c',
  dependencies: sources,
)

foreach name, uses : {
  'cells': [sources, libm],
  'cron': [proto],
  'holidays': [holiday_file],
  'json': [proto, sqlite],
  'messages': [lone_engine],
  'report': [reporting],
  'rows': [sources],
  'times': [proto],
  'workflow': [core],
}
  executable(name,
    name + '.c',
    'fuzz.c',
    is_fuzzing ? [] : 'replay.c',
    dependencies: [glib] + uses,
    link_args: is_fuzzing ? '-fsanitize=fuzzer' : [],
    kwargs: from_root,
  )
endforeach

suites += {'name': 'corpus'}
