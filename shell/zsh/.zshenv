# zsh reads this file because ZDOTDIR points here. With ZDOTDIR put back, it finds .zprofile, .zshrc and .zlogin by
# itself, so only the user's .zshenv is left for us to read.

# An array, because ALL_EXPORT in a user's file exports every other kind of variable.
builtin typeset -gA __operator_terminal
__operator_terminal=(
  nonce "$OPERATOR_TERMINAL_NONCE"
  scripts "$OPERATOR_TERMINAL_SCRIPTS"
  after_startup "${OPERATOR_TERMINAL_AFTER_STARTUP-}"
)

if (( ${+OPERATOR_TERMINAL_SAVED_ZDOTDIR} )); then
  ZDOTDIR=$OPERATOR_TERMINAL_SAVED_ZDOTDIR
else
  builtin unset ZDOTDIR
fi
builtin unset OPERATOR_TERMINAL_{NONCE,SCRIPTS,AFTER_STARTUP,SAVED_ZDOTDIR}
# An entry's variables wait in these until the user's files are done. A daemon that those start must not inherit them.
builtin typeset -g +x -m 'OPERATOR_TERMINAL_CODE_*'

# Before the user's files, so that their aliases are not expanded in our functions.
builtin source "${__operator_terminal[scripts]}/zsh/marks.zsh"

# The editor's own script returns at once when it sees this, so a file that sources it does not double the marks.
# On its way out it copies USER_ZDOTDIR to ZDOTDIR, which must come to nothing.
VSCODE_SHELL_INTEGRATION=1
USER_ZDOTDIR=${ZDOTDIR-$HOME}

# Not in a function, where a `typeset` in the file would make a local variable. One group, so that it is parsed before
# the file can define an alias.
{
  if [[ -r ${ZDOTDIR-$HOME}/.zshenv ]]; then
    builtin source "${ZDOTDIR-$HOME}/.zshenv"
  fi
  __operator_terminal_after_zshenv
}
