libarchive = dependency('libarchive', include_type: 'system')
zlib = dependency('zlib', include_type: 'system')

artifacts_uses = [crypto, libarchive, runtime, zlib]
artifacts_library = static_library('artifacts',
  'digest.c',
  'file.c',
  'scratch.c',
  'store.c',
  'tables.c',
  'tarball_store.c',
  'tarball_unpack.c',
  'wanted.c',
  dependencies: artifacts_uses,
  kwargs: from_root,
)
artifacts = declare_dependency(link_with: artifacts_library, dependencies: artifacts_uses)
layers += {'library': artifacts_library, 'uses': artifacts_uses}
