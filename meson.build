project('stepchain', 'c',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: [
    'c_std=c17',
    'buildtype=debugoptimized',
    'warning_level=3',
  ],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DSTEPCHAIN_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wconversion',
    '-Wformat=2',
    '-Wimplicit-fallthrough',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
  ),
  language: 'c',
)

cjson = dependency('libcjson', include_type: 'system')
crypto = dependency('libcrypto', include_type: 'system')
glib = dependency('glib-2.0', include_type: 'system')
nats = dependency('libnats', include_type: 'system')
sqlite = dependency('sqlite3', include_type: 'system')
threads = dependency('threads')
libm = cc.find_library('m')

# Every #include names its file from the project's root.
from_root = {
  'include_directories': include_directories('.'),
  'implicit_include_directories': false,
}

# Makes FOLDER/NAME.EXT the NUL-terminated array `const char FOLDER_NAME_EXT[]`.
embed = generator(find_program('tools/embed'),
  arguments: [meson.project_source_root(), '@INPUT@', '@OUTPUT@'],
  output: '@PLAINNAME@.c',
)

# A build that is made to be installed has the product alone.
is_for_development = get_option('buildtype') not in ['plain', 'release', 'minsize']
check = dependency('check', include_type: 'system', required: false)
has_tests = is_for_development and check.found()
summary('Tests (need Check, and no release build)', has_tests, bool_yn: true)

# A layer is a static library with the dependencies that it may use; each folder adds its own.
layers = []

subdir('proto')
subdir('engine')
subdir('scheduler')
subdir('reporting')
subdir('tools')
if has_tests
  subdir('tests')
endif

# Linking each layer alone makes a call into a layer that it may not use fail the build.
foreach layer : is_for_development ? layers : []
  shared_library(layer['library'].name() + '-alone',
    link_whole: layer['library'],
    dependencies: layer['uses'],
  )
endforeach
