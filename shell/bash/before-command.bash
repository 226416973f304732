# Two jobs need code in the shell itself, after a line is read and before it runs. Only a DEBUG trap gives that, so one
# is set for the time that the shell waits at a prompt, and removes itself before the line's first command. A user who
# has a DEBUG trap keeps it, and goes without these two.
#
# Repeated commands: the history is our only source for a line. When HISTCONTROL drops both repeats and lines that
# begin with a space, a line that added no entry could be either. So at a prompt repeats are let in, and the trap then
# enters the line again under the user's own HISTCONTROL.
#
# `exec bash` and `exec zsh`: the variables that load our scripts are exported just before such a command, so that no
# other program sees them.

# Runs last in the prompt hook.
__operator_terminal_arm() {
  # In case something removed the trap before it could do this.
  __operator_terminal[entry]=
  __operator_terminal_restore_history
  # Before 5.1, HISTCMD does not show that the history has grown. The printing fails only if there is a trap to print.
  [[ ${__operator_terminal[has_array]} == 1 ]] && builtin trap -p DEBUG >&- || builtin return 0
  builtin local control="${HISTCONTROL-}"
  if [[ $control == *ignorespace* || $control == *ignoreboth* || ${HISTIGNORE-} ]]; then
    control=${control//ignoreboth/ignorespace}
    control=${control//ignoredups}
    control=${control//erasedups}
    if [[ $control != "${HISTCONTROL-}" && ${HISTCONTROL@a} != *r* ]]; then
      __operator_terminal[user_histcontrol]=$HISTCONTROL
      HISTCONTROL=$control
    fi
  fi
  # A function cannot remove the trap for its caller. A last argument of "$_" leaves that variable as it was.
  builtin trap -- '{
    __operator_terminal_before_command "$_" || builtin trap - DEBUG
    builtin : "${__operator_terminal[last_argument]}"
  } 2>/dev/null' DEBUG
}
builtin declare -ft __operator_terminal_arm

# Succeeds if the trap is to stay for the next command.
__operator_terminal_before_command() {
  __operator_terminal[last_argument]=$1
  # The rest of our hook, a subshell of the prompt, and a key binding or completion all come before the line is read.
  [[ ${FUNCNAME[1]-} == __operator_terminal_* || $BASHPID != "$$" ]] && builtin return 0
  [[ -v READLINE_LINE || -v COMP_LINE ]] && builtin return 0

  if [[ ! ${__operator_terminal[entry]} ]]; then
    # The newest entry, as `NUMBER <separator>LINE`. The dot keeps a line's own trailing newlines.
    __operator_terminal[entry]=$(HISTTIMEFORMAT=$'\037' builtin history 1 && builtin printf .)
    __operator_terminal_restore_history
  fi
  __operator_terminal_carry_over
  # As in `cd web && exec bash`. A `trap` in the line must not find ours.
  [[ ${__operator_terminal[entry]} == *exec[[:blank:]]* && ${__operator_terminal[entry]} != *trap* ]] &&
    [[ $BASH_COMMAND != __operator_terminal_prompt ]]
}

# Puts the user's HISTCONTROL back, and applies it to the entry that the line has added, if it added just one.
__operator_terminal_restore_history() {
  [[ ${__operator_terminal[user_histcontrol]-} ]] || builtin return 0
  HISTCONTROL=${__operator_terminal[user_histcontrol]}
  __operator_terminal[user_histcontrol]=
  builtin local entry="${__operator_terminal[entry]}"
  builtin local number="${entry%%$'\037'*}"
  [[ ${number// } == "${__operator_terminal[history]}" ]] || builtin return 0
  entry=${entry#*$'\037'}
  builtin history -d -1 && builtin history -s -- "${entry%$'\n.'}"
}

# If the next command replaces this shell with a plain bash or zsh, makes that one load our scripts too.
__operator_terminal_carry_over() {
  [[ $BASH_COMMAND == 'exec '* && ! -o posix && ! -v POSIXLY_CORRECT ]] || builtin return 0
  builtin local IFS=' ' scripts="${__operator_terminal[scripts]}" words program argument
  builtin read -ra words <<<"${BASH_COMMAND//[\"{\}]}"
  for argument in "${words[@]:2}"; do
    [[ $argument == @(-i|-l|-il|-li|--login) ]] || builtin return 0
  done
  case ${words[1]} in
    '$SHELL') program=${SHELL-} ;;
    '$BASH') program=$BASH ;;
    *) program=${words[1]} ;;
  esac
  program=$(builtin type -P -- "$program") || builtin return 0

  if [[ ${program##*/} == zsh && ${__operator_terminal[zsh_loads]} && -r $scripts/zsh/.zshenv ]]; then
    [[ -v ZDOTDIR && ${ZDOTDIR@a} == *x* ]] && builtin export OPERATOR_TERMINAL_SAVED_ZDOTDIR="$ZDOTDIR"
    builtin export ZDOTDIR="$scripts/zsh"
  elif [[ ${program##*/} == bash && $program -ef $BASH && -r $scripts/bash/startup.bash ]]; then
    # The same conditions as survivesPosixMode in src/core/launch/integration.ts.
    [[ ${SHELLOPTS@a}${BASHOPTS@a} != *x* ]] || builtin return 0
    [[ $(builtin declare -Fx) != *'-fx '*([[:word:]])[![:word:][:space:]]* ]] || builtin return 0
    [[ -v ENV && ${ENV@a} == *x* ]] && builtin export OPERATOR_TERMINAL_SAVED_ENV="$ENV"
    builtin export OPERATOR_TERMINAL_USER_FILE='~/.bashrc' \
      OPERATOR_TERMINAL_SYSTEM_RC="${__operator_terminal[system_rc]}" \
      OPERATOR_TERMINAL_SYSTEM_PROFILE="${__operator_terminal[system_profile]}" \
      OPERATOR_TERMINAL_ZSH_LOADS="${__operator_terminal[zsh_loads]}" \
      ENV='${OPERATOR_TERMINAL_SCRIPTS}/bash/startup.bash' POSIXLY_CORRECT=y
  else
    builtin return 0
  fi
  builtin export OPERATOR_TERMINAL_SCRIPTS="$scripts" OPERATOR_TERMINAL_NONCE="${__operator_terminal[nonce]}"
}
