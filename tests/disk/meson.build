suites = [
  {
    'name': 'artifacts',
    'uses': [reporting, declare_dependency(link_args: '-Wl,--wrap=fsync,--wrap=rename')],
    'sources': files('../reporting/artifacts/helpers.c', '../reporting/reports.c'),
  },
  {'name': 'full', 'uses': [common, reporting], 'sources': files('../reporting/reports.c')},
  {
    'name': 'power',
    'uses': [
      alerts,
      engine,
      reporting,
      scheduler,
      declare_dependency(link_args: '-Wl,--wrap=fsync,--wrap=natsConnection_PublishMsg'),
    ],
    'sources': files('power_loss.c', 'vfs.c'),
  },
  {'name': 'refusal', 'uses': [runtime]},
]
