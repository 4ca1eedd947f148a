# What is installed beside the programs and the library.
shared = get_option('datadir') / meson.project_name()
root = meson.project_source_root()

install_subdir(root / 'reporting/examples',
  install_dir: shared / 'examples/reports',
  strip_directory: true,
)
install_subdir(root / 'tools/examples',
  install_dir: shared / 'examples/workflows',
  strip_directory: true,
  exclude_files: 'meson.build',
  exclude_directories: 'order/node_modules',
)

manual = get_option('datadir') / 'doc' / meson.project_name()
install_subdir(root / 'doc', install_dir: manual)
install_data(root / 'README.org', install_dir: manual)
# The pages link to files by their places in the source tree.
install_symlink('examples',
  install_dir: manual / 'reporting',
  pointing_to: '../../..' / meson.project_name() / 'examples/reports',
)
install_symlink('stepchain.h',
  install_dir: manual / 'proto/client',
  pointing_to: get_option('prefix') / get_option('includedir') / 'stepchain.h',
)
install_symlink('doc', install_dir: shared, pointing_to: '../doc' / meson.project_name() / 'doc')

install_data('completion/engine-ctl.bash', 'completion/engine-server.bash',
  rename: ['engine-ctl', 'engine-server'],
  install_dir: get_option('datadir') / 'bash-completion/completions',
)
# Zsh looks for the system's packages in one folder, and for all else in another.
install_data('completion/engine-ctl.zsh', 'completion/engine-server.zsh',
  rename: ['_engine-ctl', '_engine-server'],
  install_dir: get_option('datadir') / 'zsh' / (
    get_option('prefix') == '/usr' ? 'vendor-completions' : 'site-functions'
  ),
)

# A page is made from its program's help, which a cross build cannot run.
foreach program : meson.can_run_host_binaries() ? [engine_ctl, engine_server] : []
  custom_target(program.name() + '.1',
    input: 'man' / program.name() + '.1.in',
    output: '@BASENAME@',
    command: [find_program('man/page'), program, '@INPUT@', get_option('prefix') / shared],
    depend_files: 'man/roff.awk',
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
endforeach

places = {
  'BINDIR': get_option('prefix') / get_option('bindir'),
  'SHARED': get_option('prefix') / shared,
}
# systemd looks below lib/, whatever the libdir is.
configure_file(
  input: 'systemd/stepchain.service.in',
  output: 'stepchain.service',
  configuration: places,
  install_dir: 'lib/systemd/system',
)
configure_file(
  input: 'systemd/tmpfiles.conf.in',
  output: 'stepchain.conf',
  configuration: places,
  install_dir: 'lib/tmpfiles.d',
)
install_data('systemd/sysusers.conf', rename: 'stepchain.conf', install_dir: 'lib/sysusers.d')
install_data('nats.conf', 'systemd/stepchain.conf', install_dir: shared)
