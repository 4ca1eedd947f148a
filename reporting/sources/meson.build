libcsv = cc.find_library('csv', has_headers: 'csv.h')
libxml = dependency('libxml-2.0', include_type: 'system')

sources_uses = [sql, libcsv, libxml, libm]
sources_library = static_library('sources',
  'arrival.c',
  'checks.c',
  'column.c',
  'dates.c',
  'declaration.c',
  'encoding.c',
  'file_name.c',
  'filling.c',
  'folder.c',
  'footer.c',
  'freshness.c',
  'gather.c',
  'gathered.c',
  'header.c',
  'infer.c',
  'inputs.c',
  'label.c',
  'load.c',
  'numbers.c',
  'ore_portfolio.c',
  'ore_quotes.c',
  'ore_trades.c',
  'query.c',
  'records.c',
  'scope.c',
  'snapshot.c',
  'sorter.c',
  'source.c',
  'totals.c',
  dependencies: sources_uses,
  kwargs: from_root,
)
sources = declare_dependency(link_with: sources_library, dependencies: sources_uses)
layers += {'library': sources_library, 'uses': sources_uses}
