subdir('artifacts')
subdir('sources')
subdir('compute')

reporting_uses = [runtime, compute]
reporting_library = static_library('reporting',
  'reporting.c',
  dependencies: reporting_uses,
  kwargs: from_root,
)
reporting = declare_dependency(link_with: reporting_library, dependencies: reporting_uses)
layers += {'library': reporting_library, 'uses': reporting_uses}
