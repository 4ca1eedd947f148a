common_uses = [proto, glib]
common = declare_dependency(
  link_with: static_library('common',
    'guess.c',
    'json.c',
    'paging.c',
    'places.c',
    dependencies: common_uses,
    kwargs: from_root,
  ),
  dependencies: common_uses,
)
