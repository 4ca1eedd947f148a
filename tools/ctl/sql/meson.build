ctl_sources += files('sql.c')
ctl_uses += [introspection]
