artifact_helpers = files('helpers.c')

minio = declare_dependency(
  link_with: static_library('minio',
    'minio.c',
    c_args: '-DSOURCE_ROOT="@0@"'.format(meson.project_source_root()),
    dependencies: artifacts,
    kwargs: from_root,
  ),
  dependencies: artifacts,
)
s3_helpers = artifact_helpers + files('relay.c', 's3_server.c')

suites = [
  {'name': 'bucket', 'uses': [minio], 'sources': s3_helpers},
  {'name': 'reports', 'uses': [minio, reporting], 'sources': s3_helpers + files('../reports.c')},
  {'name': 'store', 'uses': [minio], 'sources': s3_helpers},
  {'name': 'tarball', 'uses': [artifacts], 'sources': artifact_helpers},
]
