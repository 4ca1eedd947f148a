# shellcheck shell=bash
# Bash completion for engine-server, from its --help.

complete -F _longopt engine-server
