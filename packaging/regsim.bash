# Bash completion. Commands, options and their values come from the program, so they can't fall behind.
_regsim() {
    local program=$1 word=$2 previous=$3 choices
    if ((COMP_CWORD == 1)); then
        choices=$("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p; s/^  \(-., \)\?\(--[a-z]\+\) .*/\2/p')
    elif [[ $word == -* ]]; then
        choices=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -o -e '--[a-z][a-z-]*' | sort -u)
    else
        choices=$("$program" --choices "$previous")
    fi
    mapfile -t COMPREPLY < <(compgen -W "${choices-}" -- "$word")
}
complete -o default -F _regsim regsim
