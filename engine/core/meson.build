core_uses = [proto, glib]
core_library = static_library('core',
  'batch.c',
  'chain.c',
  'command.c',
  'decision.c',
  'definition.c',
  'definition_check.c',
  'definition_step.c',
  'run.c',
  'run_forward.c',
  'run_operators.c',
  'run_unwind.c',
  'step_id.c',
  'task.c',
  'task_messages.c',
  'task_time.c',
  'template.c',
  dependencies: core_uses,
  kwargs: from_root,
)
core = declare_dependency(link_with: core_library, dependencies: core_uses)
layers += {'library': core_library, 'uses': core_uses}
