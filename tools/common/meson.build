common_uses = [client, glib]
common = declare_dependency(
  link_with: static_library('common',
    'ask.c',
    'guess.c',
    'json.c',
    'median.c',
    'paging.c',
    'places.c',
    'secrets.c',
    dependencies: common_uses,
    kwargs: from_root,
  ),
  dependencies: common_uses,
)
