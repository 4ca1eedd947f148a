subdir('artifacts')
subdir('sql')
subdir('sources')
subdir('compute')
subdir('render')

reporting_uses = [runtime, compute, render]
reporting_library = static_library('reporting',
  'callers.c',
  'catalogue.c',
  'cells.c',
  'definition.c',
  'errands.c',
  'instance.c',
  'jobs.c',
  'lifecycle.c',
  'overrides.c',
  'reporting.c',
  'rerun.c',
  'results.c',
  'results_noted.c',
  'results_store.c',
  'retention.c',
  'runs.c',
  'trigger.c',
  'views.c',
  'inquiries/comparison.c',
  'inquiries/dated.c',
  'inquiries/diff.c',
  'inquiries/inquiries.c',
  'inquiries/query.c',
  'inquiries/spool.c',
  'steps/assemble_bundle.c',
  'steps/batch_steps.c',
  'steps/collect_compute_results.c',
  'steps/finalise.c',
  'steps/gather_findings.c',
  'steps/gather_market_data.c',
  'steps/gather_report.c',
  'steps/gather_sources.c',
  'steps/gather_trades.c',
  'steps/gather_wait.c',
  'steps/ignore_compute_results.c',
  'steps/prepare_ore_package.c',
  'steps/resolve_prepared_input.c',
  'steps/shared.c',
  'steps/step.c',
  'steps/workers.c',
  embed.process('report_execution.json', 'schema.sql'),
  dependencies: reporting_uses,
  kwargs: from_root,
)
reporting = declare_dependency(link_with: reporting_library, dependencies: reporting_uses)
layers += {'library': reporting_library, 'uses': reporting_uses}
