# shellcheck shell=bash
# Completes from the programs' own --help, so that it never falls behind them.

# Commands and suites are listed after two spaces, with two more before their description.
_riffle_names() {
  awk '/^  [a-z]+   *[A-Z]/ { print $1 } /^Help Options/ { exit }'
}

_riffle_words() {
  local option=$1 current=$2 help
  shift 2
  help=$(LC_ALL=C "$@" --help 2>/dev/null)
  if [[ $current == -* && $help != *'Help Options'* ]]; then
    echo --help --version
  elif [[ $current == -* ]]; then
    grep -oE -- '^ +(-., )?--[a-z-]+' <<<"$help" | tr -d ,
  elif [[ $option == -* ]] && grep -E -- "^ +(-., )?${option}[=,]" <<<"$help" | grep -q =; then
    # An option that picks from a table ends its line with the table's names.
    grep -E -- "^ +(-., )?$option=" <<<"$help" | grep -oE ': [a-z0-9-]+(, [a-z0-9-]+)+$' | tr -d ':,'
  else
    _riffle_names <<<"$help"
  fi
}

# Usage: _riffle_arrays PROGRAM FILE START. Asking for an array with no name makes riffle list those of the file.
# A name comes from the file, so one that the shell would interpret is not offered.
_riffle_arrays() {
  local program=${1%-workbench} file=${2/#\~\//$HOME/} names
  [[ -f $file ]] || return 0
  names=$("${program%-mpi}" info -- "$file:" 2>&1 | grep -oE "'[A-Za-z0-9_./-]+' \(" | tr -d "' (" || true)
  compgen -W "$names" -- "$3" || true
}

_riffle() {
  local command=("${1/#\~\//$HOME/}") current=$2 option=$3 listed="" word
  # Bash splits --metric=l2 at the sign.
  [[ $option == = ]] && option=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $current == = ]] && current=
  for word in "${COMP_WORDS[@]:0:COMP_CWORD}"; do
    [[ $word == -- ]] && return
  done
  # It splits FILE:NAME at the colon too.
  if [[ ${COMP_WORDS[COMP_CWORD]} == : ]]; then
    mapfile -t COMPREPLY < <(_riffle_arrays "${command[0]}" "${COMP_WORDS[COMP_CWORD - 1]}" "")
    return
  elif [[ ${COMP_WORDS[COMP_CWORD - 1]} == : ]]; then
    mapfile -t COMPREPLY < <(_riffle_arrays "${command[0]}" "${COMP_WORDS[COMP_CWORD - 2]}" "$current")
    return
  fi
  [[ $1 != *-workbench ]] && ((COMP_CWORD > 1)) && command+=("${COMP_WORDS[1]}")
  # In a list, only the name after the last comma is completed.
  [[ $option == --only && $current == *,* ]] && listed=${current%,*},
  mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$(_riffle_words "$option" "$current" "${command[@]}")" -- "${current#"$listed"}")
}

complete -o default -F _riffle riffle riffle-mpi riffle-workbench
