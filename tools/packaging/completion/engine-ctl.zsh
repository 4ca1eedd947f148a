#compdef engine-ctl
# engine-ctl knows the answers: `engine-ctl help complete`.

local line meaning failed=1
local -a offers lines
lines=("${(@f)$(${~words[1]} complete -- "${(@Q)words[2,CURRENT]}" 2>/dev/null)}")
compset -P 1 '--*='
for line in $lines; do
    case $line in
    $'\t'files) _files && failed=0 ;;
    $'\t'folders) _files -/ && failed=0 ;;
    $'\t'commands) _command_names -e && failed=0 ;;
    *)
        meaning=${line#*$'\t'}
        offers+=("${${${line%%$'\t'*}//\\/\\\\}//:/\\:}${meaning:+:$meaning}")
        ;;
    esac
done
_describe engine-ctl offers && failed=0
return failed
