libarchive = dependency('libarchive', include_type: 'system')
libcurl = dependency('libcurl', version: '>= 7.88', include_type: 'system')
zlib = dependency('zlib', include_type: 'system')

artifacts_uses = [crypto, libarchive, libcurl, runtime, zlib]
artifacts_library = static_library('artifacts',
  'bucket.c',
  'bucket_note.c',
  'digest.c',
  'file.c',
  's3/client.c',
  's3/credentials.c',
  's3/exchange.c',
  's3/reply.c',
  's3/settings.c',
  's3/upload.c',
  'build.c',
  'chance.c',
  'reuse.c',
  'scratch.c',
  'shelf.c',
  'store.c',
  'store_copies.c',
  'store_walk.c',
  'tables.c',
  'tarball_store.c',
  'tarball_unpack.c',
  'wanted.c',
  dependencies: artifacts_uses,
  kwargs: from_root,
)
artifacts = declare_dependency(link_with: artifacts_library, dependencies: artifacts_uses)
layers += {'library': artifacts_library, 'uses': artifacts_uses}
