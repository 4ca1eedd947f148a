libcsv = cc.find_library('csv', has_headers: 'csv.h')

sources_uses = [artifacts, libcsv, libm]
sources_library = static_library('sources',
  'column.c',
  'dates.c',
  'encoding.c',
  'folder.c',
  'footer.c',
  'gather.c',
  'header.c',
  'infer.c',
  'inputs.c',
  'load.c',
  'numbers.c',
  'records.c',
  'sorter.c',
  'source.c',
  'totals.c',
  dependencies: sources_uses,
  kwargs: from_root,
)
sources = declare_dependency(link_with: sources_library, dependencies: sources_uses)
layers += {'library': sources_library, 'uses': sources_uses}
