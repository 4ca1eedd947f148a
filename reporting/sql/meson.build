sql_uses = [artifacts, libm]
sql_library = static_library('sql',
  'aggregates.c',
  'arithmetic.c',
  'cells.c',
  'loader.c',
  'moments.c',
  'parameters.c',
  'percentiles.c',
  'ration.c',
  'results_reader.c',
  'sandbox.c',
  'sums.c',
  'tokens.c',
  'values.c',
  'views.c',
  dependencies: sql_uses,
  kwargs: from_root,
)
sql = declare_dependency(link_with: sql_library, dependencies: sql_uses)
layers += {'library': sql_library, 'uses': sql_uses}
