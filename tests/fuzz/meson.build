# tests/fuzz/run compiles everything for libFuzzer. Any other build only replays the corpus.
is_fuzzing = '-fsanitize=fuzzer-no-link' in get_option('c_args')

lone_engine_wraps = []
foreach name : [
  'RAND_bytes',
  'catch_read_first',
  'catch_start',
  'db_begin',
  'db_commit',
  'log_line',
  'sc_monotonic_ns',
  'sc_wall_clock_ns',
  'service_call',
  'service_close',
  'service_db',
  'service_listen',
  'service_max_payload',
  'service_open',
  'service_route',
  'service_route_query',
  'service_route_urgent',
  'service_send',
  'service_set_timer',
  'service_start',
  'service_stop',
]
  lone_engine_wraps += '-Wl,--wrap=' + name
endforeach
lone_engine = declare_dependency(
  sources: 'lone_engine.c',
  dependencies: engine,
  link_args: lone_engine_wraps,
)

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
