# Apart from the service, for engine-ctl, which checks a rule's file with no server. Of the engine
# it takes only the reader of a statistics question, so that no second one can disagree with it.
alert_rule_uses = [common, engine, timetable, libm]
alert_rule = declare_dependency(
  link_with: static_library('alert_rule',
    'rule.c',
    'rule_stats.c',
    dependencies: alert_rule_uses,
    kwargs: from_root,
  ),
  dependencies: alert_rule_uses,
)

alerts_uses = [alert_rule, runtime, dependency('libcurl', include_type: 'system')]
alerts_library = static_library('alerts',
  'alerts.c',
  'asker.c',
  'bell.c',
  'couriers.c',
  'judge.c',
  'notices.c',
  'rules.c',
  'signal_report.c',
  'signals.c',
  'views.c',
  'watch.c',
  'webhook.c',
  'wording.c',
  embed.process('schema.sql'),
  dependencies: alerts_uses,
  kwargs: from_root,
)
alerts = declare_dependency(link_with: alerts_library, dependencies: alerts_uses)
layers += {'library': alerts_library, 'uses': alerts_uses}
