ctl_sources += [
  files('init.c'),
  embed.process(
    '../../schemas/report.schema.json',
    '../../schemas/workflow.schema.json',
    'template/README',
    'template/gitignore',
    'template/reports/exposure.json',
    'template/sources/holdings.csv',
    'template/sources/rates.csv',
    'template/stepchain.conf',
    'template/workers/greet.sh',
    'template/workflows/hello.json',
  ),
]
