scheduler_uses = [runtime]
scheduler_library = static_library('scheduler',
  'scheduler.c',
  dependencies: scheduler_uses,
  kwargs: from_root,
)
scheduler = declare_dependency(link_with: scheduler_library, dependencies: scheduler_uses)
layers += {'library': scheduler_library, 'uses': scheduler_uses}
