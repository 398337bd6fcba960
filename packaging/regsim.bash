# Bash completion. Commands and options come from --help, so they can't fall behind.
_regsim() {
    local program=$1 word=$2 previous=$3 choices
    case $previous in
    --protocol) choices='auto step step-full' ;;
    --regions) choices='exact box' ;;
    --collectives) choices='flat two-level offload' ;;
    -p | --platform) choices='flat fattree torus dragonfly' ;;
    *)
        if ((COMP_CWORD == 1)); then
            choices=$("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p; s/^  .*\(--[a-z]\+\) .*/\1/p')
        elif [[ $word == -* ]]; then
            choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -o -e '--[a-z][a-z-]*' | sort -u)
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "${choices-}" -- "$word")
}
complete -o default -F _regsim regsim
