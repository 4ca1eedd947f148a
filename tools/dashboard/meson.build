web_files = [
  'address.js',
  'api.js',
  'charts.css',
  'dom.js',
  'format.js',
  'histogram.js',
  'icon.svg',
  'index.html',
  'json.js',
  'layout.css',
  'live.js',
  'main.js',
  'pages/alerts.js',
  'pages/find.js',
  'pages/overview.js',
  'pages/refused.js',
  'pages/report.js',
  'pages/reports.js',
  'pages/run.js',
  'pages/runs.js',
  'pages/schedules.js',
  'pages/workers.js',
  'parts/attention.js',
  'parts/chart.js',
  'parts/dialog.js',
  'parts/repairs.js',
  'parts/scales.js',
  'parts/spans.js',
  'parts/timeline.js',
  'parts/widgets.js',
  'theme.css',
]
web_sources = []
asset_declarations = ''
asset_rows = ''
foreach file : web_files
  symbol = 'tools_dashboard_web_' + file.underscorify()
  web_sources += embed.process('web' / file)
  asset_declarations += 'extern const char @0@[];'.format(symbol)
  asset_rows += '{"/@0@", @1@},'.format(file, symbol)
endforeach

# Apart, so that engine-ctl can find the link without an HTTP server in it.
door_uses = [proto, glib]
door = declare_dependency(
  link_with: static_library('door', 'door.c', dependencies: door_uses, kwargs: from_root),
  dependencies: door_uses,
)

dashboard_uses = [
  artifacts,
  common,
  crypto,
  door,
  render,
  runtime,
  dependency('libmicrohttpd', include_type: 'system'),
]
dashboard_library = static_library('dashboard',
  'assets.c',
  'dashboard.c',
  'download.c',
  'http.c',
  'metrics.c',
  'relay.c',
  'routes.c',
  'site.c',
  configure_file(
    input: 'asset_table.c.in',
    output: 'asset_table.c',
    configuration: {'DECLARATIONS': asset_declarations, 'ROWS': asset_rows},
  ),
  web_sources,
  dependencies: dashboard_uses,
  kwargs: from_root,
)
dashboard = declare_dependency(link_with: dashboard_library, dependencies: dashboard_uses)
layers += {'library': dashboard_library, 'uses': dashboard_uses}
