client_uses = [proto, crypto, nats, threads]
client_library = static_library('client',
  'access.c',
  'ask.c',
  'client.c',
  'group.c',
  'index.c',
  'link.c',
  'log.c',
  'message.c',
  'nkey.c',
  'permits.c',
  'pulse.c',
  'servers.c',
  'run.c',
  'signals.c',
  'start.c',
  'step.c',
  'watch.c',
  'wire.c',
  'worker.c',
  dependencies: client_uses,
  gnu_symbol_visibility: 'hidden',
  kwargs: from_root,
)
client = declare_dependency(link_with: client_library, dependencies: client_uses)
layers += {'library': client_library, 'uses': client_uses}

# What users link: it exports what stepchain.h declares, and nothing of proto.
libstepchain_library = shared_library('stepchain',
  objects: client_library.extract_all_objects(recursive: false),
  dependencies: client_uses,
  link_args: '-Wl,--exclude-libs,ALL',
  version: meson.project_version(),
  install: true,
)
libstepchain = declare_dependency(link_with: libstepchain_library, include_directories: '.')
install_headers('stepchain.h')
# Under any prefix but the system's, a program has to be told where the library is.
run_path = get_option('prefix') == '/usr' ? [] : ['-Wl,-rpath,${libdir}']
import('pkgconfig').generate(
  name: 'stepchain',
  description: 'Start, await and serve Stepchain workflows',
  libraries: ['-L${libdir}', '-lstepchain'] + run_path,
)
