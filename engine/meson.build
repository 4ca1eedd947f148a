subdir('runtime')

engine_uses = [runtime]
engine_library = static_library('engine',
  'engine.c',
  dependencies: engine_uses,
  kwargs: from_root,
)
engine = declare_dependency(link_with: engine_library, dependencies: engine_uses)
layers += {'library': engine_library, 'uses': engine_uses}
