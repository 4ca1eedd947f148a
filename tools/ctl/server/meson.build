ctl_sources += files(
  'backup.c',
  'data_folder.c',
  'databases.c',
  'doctor.c',
  'doctor_files.c',
  'listeners.c',
  'manifest.c',
  'restore.c',
  'server.c',
  'snapshot.c',
  'ui.c',
)
ctl_uses += [artifacts, door]
