# Takes the directory and variables that src/core/launch/handover.ts offers. That file explains the format, and the
# `sh` command that reads it. Local names are long, because a local variable could hide one that is handed over.

# Runs under the user's options, which their hooks expect.
__operator_terminal_take_offer() {
  builtin set -- "${__operator_terminal[handover]}"
  [[ -p $1 && -O $1 && ! -L $1 ]] || builtin return 0
  builtin local -a __operator_terminal_offer
  {
    __operator_terminal_read_offer "$1" || builtin return 0
    builtin set -- "${__operator_terminal_offer[@]}"
    if [[ $PWD != "$1" || ! . -ef $1 ]]; then
      # A chpwd hook may fail after the directory has changed.
      builtin eval 'builtin cd -- "$1"' || [[ . -ef $1 ]] || builtin return 0
      __operator_terminal_repeat_hooks || builtin true
    fi
    builtin shift
    __operator_terminal_set_variables "$@"
    __operator_terminal_send "P;HandedOver=${__operator_terminal[nonce]}"
  } >/dev/null 2>&1
}

# Sets `__operator_terminal_offer` to the words that follow the nonce in the FIFO $1.
__operator_terminal_read_offer() {
  builtin emulate -L zsh -o no_aliases
  builtin set -- "$(builtin command /bin/sh -c \
    'exec 3<>"$1" <"$1" 3>&-; command -p rm -f "$1"; IFS= read -r line && printf %s "$line"' sh "$1")"
  [[ $1 == "${__operator_terminal[nonce]} "* ]] && builtin eval "__operator_terminal_offer=(${1#* })"
}

# The user's precmd hooks have run before ours, in the old directory. A theme or direnv needs to see the new one.
__operator_terminal_repeat_hooks() {
  builtin local __operator_terminal_hook=
  for __operator_terminal_hook in precmd "${precmd_functions[@]}"; do
    [[ $__operator_terminal_hook != __operator_terminal_* ]] || builtin continue
    builtin typeset -f -- "$__operator_terminal_hook" || builtin continue
    builtin eval '(builtin exit "${__operator_terminal[status]}"); "$__operator_terminal_hook"'
  done
}

__operator_terminal_set_variables() {
  builtin emulate -L zsh -o no_aliases
  for 1 in "$@"; do
    # Assigning one of these changes the shell's user or group.
    [[ ${1%%=*} == (UID|EUID|GID|EGID|USERNAME) ]] && builtin continue
    case ${(tP)${1%%=*}} in
      array* | association*) builtin continue ;;
      # zsh would evaluate any other value.
      integer* | float*) [[ $1 != *=* || ${1#*=} == <-> ]] || builtin continue ;;
    esac
    # In `eval`, a read-only variable does not end the function.
    if [[ $1 == *=* ]]; then builtin eval 'builtin export -- "$1"'; else builtin eval 'builtin unset -- "$1"'; fi
  done
  builtin return 0
}
