# shellcheck shell=bash
# Completes from the programs' own --help, so that it never falls behind them.

_riffle_words() {
  local program=$1 command=$2 previous=$3 current=$4 help
  if [[ -z $command ]]; then
    "$program" --help | awk '/^  [a-z]/ { print $1 }'
    return
  fi
  help=$("$program" "$command" --help 2>/dev/null)
  if [[ $current == -* ]]; then
    grep -oE -- '^ +(-., )?--[a-z-]+' <<<"$help" | grep -oE -- '--[a-z-]+'
  elif [[ $previous == --* ]]; then
    # An option that picks from a table ends its line with the table's names.
    grep -E -- "^ +(-., )?$previous=" <<<"$help" | grep -oE ': [a-z0-9-]+(, [a-z0-9-]+)+$' | tr -d ':,'
  fi
}

_riffle() {
  local program=$1 current=$2 previous=$3 command=
  ((COMP_CWORD > 1)) && command=${COMP_WORDS[1]}
  mapfile -t COMPREPLY < <(compgen -W "$(_riffle_words "$program" "$command" "$previous" "$current")" -- "$current")
}

complete -o default -F _riffle riffle
