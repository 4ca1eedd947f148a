compute_uses = [runtime]
compute_library = static_library('compute',
  'compute.c',
  'sql_app.c',
  dependencies: compute_uses,
  kwargs: from_root,
)
compute = declare_dependency(link_with: compute_library, dependencies: compute_uses)
layers += {'library': compute_library, 'uses': compute_uses}
