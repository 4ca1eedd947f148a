#compdef engine-server
# From its --help.

_gnu_generic
