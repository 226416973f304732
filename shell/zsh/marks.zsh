# Reports prompts, commands and the working directory with OSC 633.

# Arranges for our hooks to be installed once all the start-up files have run.
__operator_terminal_after_zshenv() {
  builtin local last=$?
  builtin emulate -L zsh
  USER_ZDOTDIR=${ZDOTDIR-$HOME}
  # A scheduled command runs just before the first prompt, and unlike a hook it outlives precmd_functions=(...).
  if builtin zmodload zsh/sched 2>/dev/null; then
    builtin sched +0 __operator_terminal_install
  else
    precmd_functions+=(__operator_terminal_install)
  fi
  builtin return last
}

__operator_terminal_install() {
  builtin local last=$?
  __operator_terminal_begin && __operator_terminal_prompt
  builtin return last
}

# Fails if the user has opted out.
__operator_terminal_begin() {
  builtin emulate -L zsh
  precmd_functions=(${precmd_functions:#__operator_terminal_install})
  # As in the built-in terminal, a start-up file can opt out by unsetting this.
  [[ -n ${VSCODE_SHELL_INTEGRATION-} ]] || builtin return 1
  # Other extensions' changes to the environment, from src/core/launch/after-startup.ts.
  builtin eval "${__operator_terminal[after_startup]}"
  __operator_terminal_send 'P;HasRichCommandDetection=True'
}

# $1, if given, is the last command's status.
__operator_terminal_prompt() {
  __operator_terminal[status]=${1-$?}
  case ${__operator_terminal[state]-} in
    running) __operator_terminal_end_command "${__operator_terminal[status]}" ;;
    reading) __operator_terminal_send D ;;
  esac

  builtin local percent= escaped=
  [[ -o prompt_percent ]] && percent=1
  builtin emulate -L zsh
  __operator_terminal[state]=reading
  __operator_terminal_cancel_catch_up
  __operator_terminal_undo_carry_over
  __operator_terminal_escape "$PWD"
  __operator_terminal_send "P;Cwd=$escaped"

  __operator_terminal_unwrap
  __operator_terminal_report_ps2
  if [[ -n $percent ]]; then
    PS1=$'%{\e]633;A\a%}'$PS1$'%{\e]633;B\a%}'
    PS2=$'%{\e]633;F\a%}'$PS2$'%{\e]633;G\a%}'
  else
    # Without %{ %}, zsh would count the marks in the prompt's width.
    __operator_terminal_send A
  fi
  __operator_terminal_keep_last
}

# Reports the status $1. From 145 to 150, the job is only suspended, and needs its modes after `fg`. A scheduled
# command runs when the line editor has already set modes of its own.
__operator_terminal_end_command() {
  builtin emulate -L zsh
  if [[ $1 == (0|<145-150>) || $ZSH_EVAL_CONTEXT == sched:* ]]; then
    __operator_terminal_send "D;$1"
  else
    # A program that crashed or was killed has not put the terminal back. bash/marks.bash explains the sequences.
    {
      builtin print -n '\e[<99u\e7\e[r\e[?1049l\e[<99u\e[?1;9;1000;1002;1003;1004;1006;1016;2004;2026;2031l' >/dev/tty
      builtin print -n '\e[?7;25h\e[4l\e>\e(B\x0f\e[m' >/dev/tty
      __operator_terminal_send "D;$1"
      builtin command -p stty icanon echo isig iexten icrnl opost onlcr </dev/tty
    } 2>/dev/null
  fi
  builtin return 0
}

# Tells the editor what to leave out when it reads a line that is being typed, as it does for Suggest.
__operator_terminal_report_ps2() {
  builtin local escaped=
  [[ $PS2 != "${__operator_terminal[ps2]-}" ]] || builtin return 0
  __operator_terminal[ps2]=$PS2
  __operator_terminal_escape "${(%)PS2}"
  __operator_terminal_send "P;ContinuationPrompt=$escaped"
}

__operator_terminal_command() {
  builtin emulate -L zsh
  builtin local escaped=
  # The command sees the user's own prompts, and so does a nested shell if they are exported.
  __operator_terminal_unwrap
  __operator_terminal_keep_last
  # The line as typed, also one that is kept out of the history.
  if [[ -n $1 ]]; then
    __operator_terminal_escape "$1"
    __operator_terminal_send "E;$escaped;${__operator_terminal[nonce]}"
  fi
  builtin zmodload -e zsh/sched && builtin sched +0 __operator_terminal_catch_up
  __operator_terminal_send C
  __operator_terminal[state]=running
  __operator_terminal_carry_over "${3-}"
}

# Ctrl-C in a slow precmd hook skips the hooks after it, ours too, and the command would seem to run on. A scheduled
# command still runs, once that prompt is drawn. It also runs in `vared` and `select`, where the command is not over.
__operator_terminal_catch_up() {
  builtin local last=$?
  [[ $ZSH_EVAL_CONTEXT == sched:* ]] && __operator_terminal_prompt $last
  builtin return last
}

# Unlike a hook, a scheduled command changes $_ and $pipestatus, so it must not run before an ordinary prompt.
__operator_terminal_cancel_catch_up() {
  builtin zmodload -e zsh/sched || builtin return 0
  builtin local index=${zsh_scheduled_events[(I)*:__operator_terminal_catch_up]}
  (( index == 0 )) || builtin sched -$index
}

# If the line in $1, whose aliases are expanded, replaces this shell with a plain zsh, makes that one load our scripts
# too. Only builtins that start no program may come first, since a program would inherit the variables.
__operator_terminal_carry_over() {
  [[ $1 == *'exec '* && -r ${__operator_terminal[scripts]}/zsh/.zshenv ]] || builtin return 0
  builtin local -a words
  builtin local end= program=
  words=(${(z)1})
  while [[ $words[1] == (cd|pushd|true|:) ]]; do
    end=${words[(i)(&&|;)]}
    [[ ${(j: :)words[1,end]} != *[\`\(\|]* ]] || builtin return 0
    words[1,end]=()
  done
  program=${words[2]//[\"\{\}]}
  [[ $program == '$SHELL' ]] && program=${SHELL-}
  [[ $words[1] == exec && $program:t == zsh && -z ${words[3,-1]:#(-i|-l|-il|-li|--login)} ]] || builtin return 0

  __operator_terminal[zdotdir_type]=${(t)ZDOTDIR}
  __operator_terminal[zdotdir]=${ZDOTDIR-}
  [[ ${(t)ZDOTDIR} == *export* ]] && builtin export OPERATOR_TERMINAL_SAVED_ZDOTDIR="$ZDOTDIR"
  builtin export ZDOTDIR="${__operator_terminal[scripts]}/zsh"
  builtin export OPERATOR_TERMINAL_SCRIPTS="${__operator_terminal[scripts]}"
  builtin export OPERATOR_TERMINAL_NONCE="${__operator_terminal[nonce]}"
}

# For a line that never reached its `exec`.
__operator_terminal_undo_carry_over() {
  [[ ${ZDOTDIR-} == ${__operator_terminal[scripts]}/zsh ]] || builtin return 0
  builtin unset ZDOTDIR OPERATOR_TERMINAL_{NONCE,SCRIPTS,SAVED_ZDOTDIR}
  case ${__operator_terminal[zdotdir_type]-} in
    *export*) builtin export ZDOTDIR="${__operator_terminal[zdotdir]}" ;;
    ?*) builtin typeset -g ZDOTDIR="${__operator_terminal[zdotdir]}" ;;
  esac
}

# Keeps our hooks last, because a theme may assign PS1 in its own. Each brings the other back if it was dropped.
__operator_terminal_keep_last() {
  precmd_functions=(${precmd_functions:#__operator_terminal_prompt} __operator_terminal_prompt)
  preexec_functions=(${preexec_functions:#__operator_terminal_command} __operator_terminal_command)
}

# Takes our marks out of the prompts.
__operator_terminal_unwrap() {
  builtin local open=$'%{\e]633;' close=$'\a%}'
  PS1=${PS1//${open}[AB]$close}
  PS2=${PS2//${open}[FG]$close}
}

# Writes a mark to the terminal itself. Standard output may be a file: powerlevel10k makes it one at start-up.
__operator_terminal_send() {
  builtin emulate -L zsh
  { builtin print -rn -- $'\e]633;'$1$'\a' >/dev/tty } 2>/dev/null
  builtin return 0
}

# Sets `escaped` to $1 with nothing left in it that could end the sequence or one of its fields.
__operator_terminal_escape() {
  # As bytes, so that the result is the same in every locale.
  builtin setopt local_options no_multibyte
  builtin local backslash='\' code= hex= character=
  escaped=${1//$backslash/$backslash$backslash}
  escaped=${escaped//;/${backslash}x3b}
  [[ $escaped == *[$'\x00'-$'\x1f\x7f\xc2']* ]] || builtin return 0
  for code in {0..31} {127..159}; do
    hex=${backslash}x${(L)${(l:2::0:)$(( [##16] code ))}}
    character=${(g::)hex}
    # The C1 controls, which include a terminator, take two bytes in UTF-8.
    (( code > 127 )) && character=$'\xc2'$character
    escaped=${escaped//$character/$hex}
  done
}
