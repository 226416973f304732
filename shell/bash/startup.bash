# bash starts in POSIX mode and reads this file, named by ENV, instead of its usual ones. It undoes all of that, and
# then reads the usual files. src/core/launch/integration.ts has chosen them.

# An array, because `set -a` in a user's file exports every other kind of variable.
builtin declare -A __operator_terminal
__operator_terminal=(
  [nonce]=$OPERATOR_TERMINAL_NONCE
  [scripts]=$OPERATOR_TERMINAL_SCRIPTS
  [after_startup]=${OPERATOR_TERMINAL_AFTER_STARTUP-}
  [zsh_loads]=$OPERATOR_TERMINAL_ZSH_LOADS
  [system_rc]=$OPERATOR_TERMINAL_SYSTEM_RC
  [system_profile]=$OPERATOR_TERMINAL_SYSTEM_PROFILE
  [system_file]=''
  [user_file]=$OPERATOR_TERMINAL_USER_FILE
)

# An option that skips the user's file, --norc or --noprofile, skips the system's too.
if [[ $OPERATOR_TERMINAL_USER_FILE ]]; then
  __operator_terminal[system_file]=$OPERATOR_TERMINAL_SYSTEM_RC
  builtin shopt -q login_shell && __operator_terminal[system_file]=$OPERATOR_TERMINAL_SYSTEM_PROFILE
fi

# An entry's variables wait in these until the user's files are done. A daemon that those start must not inherit them.
[[ -v OPERATOR_TERMINAL_CODE_0 ]] && builtin export -n "${!OPERATOR_TERMINAL_CODE_@}"

builtin unset POSIXLY_CORRECT ENV
[[ -v OPERATOR_TERMINAL_SAVED_ENV ]] && builtin export ENV="$OPERATOR_TERMINAL_SAVED_ENV"

# Leaving POSIX mode does not take these back. A variable that is exported came from the user, not from the mode.
builtin shopt -u inherit_errexit shift_verbose
[[ -v HISTFILE && ${HISTFILE@a} != *x* ]] && HISTFILE=~/.bash_history
[[ -v MAILCHECK && ${MAILCHECK@a} != *x* ]] && MAILCHECK=60

# Before the user's files, so that their aliases are not expanded in our functions.
builtin source "$OPERATOR_TERMINAL_SCRIPTS/bash/marks.bash"
builtin source "$OPERATOR_TERMINAL_SCRIPTS/bash/before-command.bash"
builtin unset OPERATOR_TERMINAL_{NONCE,SCRIPTS,AFTER_STARTUP,ZSH_LOADS,SYSTEM_{RC,PROFILE},USER_FILE,SAVED_ENV}

# The editor's own script returns at once when it sees this, so a file that sources it does not double the marks.
VSCODE_SHELL_INTEGRATION=1

__operator_terminal_find_user_file() {
  builtin local file="${__operator_terminal[user_file]}"
  if [[ $file ]] && builtin shopt -q login_shell; then
    for file in ~/.bash_profile ~/.bash_login ~/.profile; do
      [[ -r $file && ! -d $file ]] && builtin break
    done
  elif [[ $file == '~/'* ]]; then
    file=~/${file:2}
  elif [[ $file && $file != */* ]]; then
    # `source` would search PATH for a bare name.
    file=./$file
  fi
  __operator_terminal[user_file]=$file
}

# POSIX mode makes Tab insert itself in vi mode, and leaving it does not bring completion back. This has to wait for
# the user's files, because `bind` reads INPUTRC, which they may set.
__operator_terminal_finish() {
  builtin local status="$?"
  builtin unset -f __operator_terminal_find_user_file __operator_terminal_finish
  if [[ ! -o posix && $(builtin bind -m vi-insert -p) == *'"\C-i": self-insert'* ]]; then
    builtin bind -m vi-insert '"\C-i": complete'
  fi
  # As in the built-in terminal, a start-up file can opt out by unsetting this.
  if [[ ${VSCODE_SHELL_INTEGRATION-} ]]; then
    # Other extensions' changes to the environment, from src/core/launch/after-startup.ts.
    builtin eval "${__operator_terminal[after_startup]}"
    __operator_terminal_guard_trap
    __operator_terminal_keep_last
  fi
  builtin return "$status"
}
builtin declare -ft __operator_terminal_finish

# Not in a function, where a `declare` in these files would make a local variable. One group, so that it is parsed
# before they can define an alias. The `&&` keeps a file's last status from ending a shell under `set -e`.
{
  if [[ -e ${__operator_terminal[system_file]} ]]; then
    builtin source "${__operator_terminal[system_file]}" && builtin true
  fi
  __operator_terminal_find_user_file
  if [[ -e ${__operator_terminal[user_file]} ]]; then
    builtin source "${__operator_terminal[user_file]}" && builtin true
  fi
  { __operator_terminal_finish && builtin true; } 2>/dev/null
}
