executable('canary', 'canary.c', dependencies: glib)

# Only tests/threads/run links this, into every program. Here it is kept compiling.
static_library('glib-order', 'glib_order.c', dependencies: glib)
