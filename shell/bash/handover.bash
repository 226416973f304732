# Takes the directory and variables that src/core/launch/handover.ts offers. That file explains the format, and the
# `sh` command that reads it. Values stay in arguments, because a local variable could hide one that is handed over.

__operator_terminal_take_offer() {
  builtin set -- "${__operator_terminal[handover]}"
  [[ -p $1 && -O $1 && ! -L $1 ]] || builtin return 0
  builtin set -- "$(builtin command /bin/sh -c \
    'exec 3<>"$1" <"$1" 3>&-; command -p rm -f "$1"; IFS= read -r line && printf %s "$line"' sh "$1")"
  [[ $1 == "${__operator_terminal[nonce]} "* ]] || builtin return 0
  builtin eval "builtin set -- ${1#* }"

  if [[ ${PWD-} != "$1" || ! . -ef $1 ]]; then
    builtin cd -- "$1" >/dev/null || builtin return 0
    __operator_terminal_repeat_hooks >/dev/null || builtin true
  fi
  while builtin shift && (($#)); do
    if [[ $1 == *=* ]]; then
      # Without +i, the value of an integer variable would be evaluated.
      builtin declare -gx +i -- "${1%%=*}" && builtin declare -g -- "$1" || builtin true
    else
      builtin unset -v -- "$1" || builtin true
    fi
  done
  builtin printf '\e]633;P;HandedOver=%s\a' "${__operator_terminal[nonce]}"
}

# The user's prompt hooks have run before ours, in the old directory. A theme or direnv needs to see the new one.
__operator_terminal_repeat_hooks() {
  [[ ${__operator_terminal[has_array]} == 1 ]] || builtin return 0
  builtin local __operator_terminal_hook
  for __operator_terminal_hook in "${PROMPT_COMMAND[@]}"; do
    [[ $__operator_terminal_hook == *__operator_terminal_prompt* ]] && builtin continue
    (builtin exit "${__operator_terminal[status]}")
    builtin eval "$__operator_terminal_hook"
  done
}
