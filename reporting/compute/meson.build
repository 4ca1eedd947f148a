compute_uses = [runtime, sources, sql]
compute_library = static_library('compute',
  'child.c',
  'command.c',
  'compute.c',
  'output.c',
  'package.c',
  'sql_app.c',
  'sql_input.c',
  'sql_query.c',
  dependencies: compute_uses,
  kwargs: from_root,
)
compute = declare_dependency(link_with: compute_library, dependencies: compute_uses)
layers += {'library': compute_library, 'uses': compute_uses}
