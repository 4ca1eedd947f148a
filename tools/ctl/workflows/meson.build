ctl_sources += files(
  'authoring.c',
  'definitions.c',
  'diagram.c',
  'diagram_flow.c',
  'diagram_text.c',
  'fault.c',
)
ctl_uses += [core, reporting]
