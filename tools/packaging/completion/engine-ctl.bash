# shellcheck shell=bash
# Bash completion for engine-ctl, which knows the answers: `engine-ctl help complete`.

_engine_ctl() {
    # shellcheck disable=SC2034 # _init_completion sets them all.
    local cur prev words cword split line word
    _init_completion -s -n :@ || return
    # Readline replaces only what follows the last : or =, and passes that as $2.
    local kept=${cur%"$2"} IFS=$'\n'
    while read -r line; do
        case $line in
        $'\t'files) _filedir ;;
        $'\t'folders) _filedir -d ;;
        $'\t'commands)
            compopt -o filenames
            mapfile -t COMPREPLY < <(compgen -c -- "$cur")
            ;;
        *)
            # A run's id is anyone's text.
            printf -v word %q "${line%%$'\t'*}"
            [[ $word != "$cur"* ]] || COMPREPLY+=("${word#"$kept"}")
            ;;
        esac
    done < <("${1/#\~/$HOME}" complete -- "${words[@]:1:cword}" 2>/dev/null)
}

complete -F _engine_ctl engine-ctl
