client_uses = [proto, nats, threads]
client_library = static_library('stepchain',
  'link.c',
  dependencies: client_uses,
  kwargs: from_root,
)
client = declare_dependency(link_with: client_library, dependencies: client_uses)
layers += {'library': client_library, 'uses': client_uses}
