# Reports prompts, commands and the working directory with OSC 633. One hook runs last in PROMPT_COMMAND, and PS0
# announces each command. All of it has to work under `set -aeu`.

__operator_terminal+=(
  # The marks go where the prompt goes, and what `set -x` says about the hook goes nowhere.
  [hook]='{ __operator_terminal_prompt; } >&2 2>/dev/null'
  # Whether PROMPT_COMMAND can be an array, the hook's index in it, and the last command's status.
  [has_array]=$((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501)) [slot]=0 [status]=0
  # bash's command number and history number at the last prompt.
  [number]='' [history]=0
  # Our part of PS0, and whether the user's DEBUG trap is known to skip our hook.
  [ps0]='' [guarded]=''
  # The PS2 that was last reported.
  [ps2]=''
  # Undoes the modes of a full-screen program. It pops the kitty keyboard flags of both screens. It saves the cursor
  # before leaving the alternate screen, which restores one, so that on the normal screen nothing moves. The rest
  # resets the scroll region, cursor keys, mouse, focus and paste reports, wrapping, cursor, keypad and character set.
  [reset]='\e[<99u\e7\e[r\e[?1049l\e[<99u\e[?1;9;1000;1002;1003;1004;1006;1016;2004;2026;2031l'
)
__operator_terminal[reset]+='\e[?7;25h\e[4l\e>\e(B\017\e[m'

__operator_terminal_prompt() {
  __operator_terminal[status]=$((__operator_terminal[has_array] ? $? : __operator_terminal[status]))
  __operator_terminal_guard_trap
  __operator_terminal_end_command

  builtin local escaped
  __operator_terminal_escape "${PWD-}"
  builtin printf '\e]633;P;Cwd=%s\a' "$escaped"

  __operator_terminal_wrap PS1 '\[\e]633;A\a\]' '\[\e]633;B\a\]'
  __operator_terminal_wrap PS2 '\[\e]633;F\a\]' '\[\e]633;G\a\]'
  __operator_terminal_report_ps2
  __operator_terminal_set_ps0
  __operator_terminal_keep_last
  __operator_terminal_arm
  __operator_terminal[guarded]=
}

__operator_terminal_end_command() {
  builtin local status="${__operator_terminal[status]}" number='\#'
  # bash counts the commands that it runs, which leaves out empty lines, comments, Ctrl-C and syntax errors.
  number=${number@P}
  if [[ ! ${__operator_terminal[number]} ]]; then
    builtin printf '\e]633;P;HasRichCommandDetection=True\a'
  elif [[ $number == "${__operator_terminal[number]}" ]]; then
    builtin printf '\e]633;D\a'
  elif ((status == 0 || (status >= 145 && status <= 150))); then
    # From 145 to 150, the job is only suspended, and needs its modes after `fg`.
    builtin printf '\e]633;D;%s\a' "$status"
  else
    # A program that crashed or was killed has not put the terminal back.
    builtin printf "${__operator_terminal[reset]}\e]633;D;%s\a" "$status"
    builtin command -p stty icanon echo isig iexten icrnl opost onlcr || builtin true
  fi
  __operator_terminal[number]=$number
  __operator_terminal[history]=${HISTCMD:-0}
}

# Keeps our hook last in PROMPT_COMMAND, because a prompt such as starship assigns PS1 anew each time.
__operator_terminal_keep_last() {
  builtin local hook="${__operator_terminal[hook]}" slot=633 index
  if [[ ${__operator_terminal[has_array]} == 1 ]]; then
    # bash gives each element the command's own $?, $_ and PIPESTATUS. Ours stays far from element 0, which is the one
    # that a plain PROMPT_COMMAND=... replaces.
    for index in "${!PROMPT_COMMAND[@]}"; do
      if [[ ${PROMPT_COMMAND[index]} == "$hook" ]]; then
        builtin unset 'PROMPT_COMMAND[index]'
      elif ((index >= slot)); then
        slot=$((index + 1))
      fi
    done
    PROMPT_COMMAND[slot]=$hook
    __operator_terminal[slot]=$slot
  elif [[ ${PROMPT_COMMAND-} != *"$hook"* ]]; then
    # Before 5.1 there is only the string. A `case` can note $? without changing it for the code inside.
    PROMPT_COMMAND='case $((__operator_terminal[status] = $?)) in *)'$'\n'${PROMPT_COMMAND-}$'\n;; esac; '$hook
  fi
  builtin export -n PROMPT_COMMAND
}

# Puts marks around the prompt in the variable $1. Earlier ones may be anywhere: a virtualenv adds text before them.
__operator_terminal_wrap() {
  builtin local text="${!1-}"
  text=${text//"$2"}
  builtin printf -v "$1" %s "$2${text//"$3"}$3"
  # Exported, the marks would show up in the prompt of a nested shell.
  builtin export -n "$1"
}

# Tells the editor what to leave out when it reads a line that is being typed, as it does for Suggest.
__operator_terminal_report_ps2() {
  [[ $PS2 != "${__operator_terminal[ps2]}" ]] || builtin return 0
  __operator_terminal[ps2]=$PS2
  builtin local text="${PS2@P}" escaped
  text=${text//$'\e]633;'[FG]$'\a'}
  __operator_terminal_escape "${text//[$'\1\2']}"
  builtin printf '\e]633;P;ContinuationPrompt=%s\a' "$escaped"
}

# Adds our report of each command to PS0, which bash prints after reading one.
__operator_terminal_set_ps0() {
  builtin local ours='\e]633;C\a' text="${PS0-}"
  if builtin shopt -q promptvars; then
    ours='$({ __operator_terminal_command; } 2>/dev/null)'
    if [[ ${__operator_terminal[has_array]} == 1 ]]; then
      # Expands to nothing, and brings the hook back after a PROMPT_COMMAND=(...) has dropped it.
      ours+='${__operator_terminal[${PROMPT_COMMAND[${__operator_terminal[slot]}]:=${__operator_terminal[hook]}}]-}'
    fi
  fi
  PS0=${text//"${__operator_terminal[ps0]}"}$ours
  __operator_terminal[ps0]=$ours
  builtin export -n PS0
}

# Runs in a subshell, after a command is read and before it starts. Only the history has the line as it was typed.
__operator_terminal_command() {
  builtin local number='\#' line escaped
  if [[ ${__operator_terminal[has_array]} == 0 && ${PROMPT_COMMAND-} != *"${__operator_terminal[hook]}"* ]]; then
    # The hook is gone for good, and nothing would report the command's end.
    builtin return 0
  fi
  # Several lines pasted at one prompt come here one by one. bash 4.4 has already counted this one.
  number=${number@P}
  builtin local earlier="$((number - (BASH_VERSINFO[0] < 5) - __operator_terminal[number]))"
  if __operator_terminal_read_line "$earlier"; then
    __operator_terminal_escape "$line"
    builtin printf '\e]633;E;%s;%s\a' "$escaped" "${__operator_terminal[nonce]}"
  elif ((earlier > 0)); then
    # Withdraws the earlier lines, which are not the whole command.
    builtin printf '\e]633;E;;%s\a' "${__operator_terminal[nonce]}"
  fi
  if ((earlier == 0)); then builtin printf '\e]633;C\a'; fi
}

# Sets `line` to what was entered since the prompt, where $1 commands have already run. Fails if the history does not
# have all of it.
__operator_terminal_read_line() {
  builtin local count="$((${HISTCMD:-0} - __operator_terminal[history]))" separator=$'\037\036' entries entry LC_ALL=C
  [[ -o history ]] && (($1 == 0 || count > $1)) || builtin return 1
  if ((count < 1)); then
    # The history has not grown, or bash is older than 5.1 and does not say. If being a repeat is the only way for a
    # line to be left out, then it is the same as the newest entry anyway.
    [[ ${HISTCONTROL-} != *ignorespace* && ${HISTCONTROL-} != *ignoreboth* && ! ${HISTIGNORE-} ]] || builtin return 1
    count=1
  fi
  # In place of the time, something to tell where each entry's text begins.
  entries=$(HISTTIMEFORMAT=$separator builtin history "$count")
  # Pattern substitution takes quadratic time, and the command is waiting.
  [[ $entries == *"$separator"* && ${#entries} -le 32768 ]] || builtin return 1
  line=
  entries=${entries#*"$separator"}
  while [[ $entries == *"$separator"* ]]; do
    entry=${entries%%"$separator"*}
    entries=${entries:${#entry}+${#separator}}
    line+=${entry%$'\n'*}$'\n'
  done
  line+=$entries
}

# Sets `escaped` to $1 with nothing left in it that could end the sequence or one of its fields.
__operator_terminal_escape() {
  builtin local LC_ALL=C backslash='\' code hex character
  escaped=${1//"$backslash"/"$backslash$backslash"}
  escaped=${escaped//;/"${backslash}x3b"}
  [[ $escaped == *[[:cntrl:]]* || $escaped == *$'\xc2'* ]] || builtin return 0
  for code in {1..31} {127..159}; do
    builtin printf -v hex '\\x%02x' "$code"
    builtin printf -v character "$hex"
    # The C1 controls, which include a terminator, take two bytes in UTF-8.
    if ((code > 127)); then character=$'\xc2'$character; fi
    escaped=${escaped//"$character"/"$hex"}
  done
}

# bash runs a user's DEBUG trap for our hook too. A trap that times commands, or puts them in the title, would take
# the hook for the next command. So the trap's code is put inside a `case` that skips our commands and no others.
__operator_terminal_guard_trap() {
  # Set if the `case` has run on the way here, and so is still in place.
  [[ ${__operator_terminal[guarded]} ]] && builtin return 0
  # Printing to a closed descriptor fails only if there is a trap to print, which saves a subshell at each prompt.
  builtin trap -p DEBUG >&- && builtin return 0
  builtin local -a words
  builtin eval "words=($(builtin trap -p DEBUG))"
  [[ ${words[2]-} && ${words[2]} != *__operator_terminal* ]] || builtin return 0
  builtin local skip='case ${FUNCNAME-}$BASH_COMMAND in __operator_terminal_* | case*__operator_terminal*)'
  skip+=' __operator_terminal[guarded]=1 ;; *)'
  builtin trap -- "$skip"$'\n'"${words[2]}"$'\n;; esac' DEBUG
  # bash-preexec sets its trap at the first prompt, and has just taken our hook for the command it was waiting for.
  if builtin declare -F __bp_interactive_mode >/dev/null; then __bp_interactive_mode force; fi
}

# A function sees the DEBUG trap only if it is traced, and so are its callers.
builtin declare -ft __operator_terminal_prompt __operator_terminal_guard_trap
