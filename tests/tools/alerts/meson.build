# The rig's own __wrap_sc_wall_clock_ns() stands in for the wall clock.
rigged = [alerts, declare_dependency(link_args: '-Wl,--wrap=sc_wall_clock_ns')]
ctl_helpers = files('../ctl/ctl.c')
report_helpers = files('../../reporting/reports.c')

suites = [
  {'name': 'rule', 'uses': [alerts]},
  {'name': 'evaluation', 'uses': rigged, 'sources': files('rig.c')},
  {'name': 'signals', 'uses': rigged + [reporting], 'sources': report_helpers + files('rig.c')},
  {'name': 'delivery', 'sources': ctl_helpers},
]
