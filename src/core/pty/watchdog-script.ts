/** How long a shell and its job have between SIGHUP and SIGKILL: as long as when a window shuts down in order. */
const GRACE_SECONDS = 2;

/**
 * Does what `Ending` does, in POSIX sh, for every shell that is still watched when its input closes.
 *
 * Its argument is the `ps` program, or empty to read /proc. Each line of input is `SHELL live GROUP`,
 * `SHELL exited GROUP` or `SHELL released`, where GROUP was last seen in that shell's foreground. sh has no maps, so
 * variables with a pid in their name stand in for them.
 */
const SCRIPT = `
ps=$1
trap '' HUP INT TERM

while read -r shell state group; do
  eval "earlier=\\$state_$shell state_$shell=\\$state group_$shell=\\$group"
  [ "$earlier" ] || reported="$reported $shell"
done
for shell in $reported; do
  eval "state=\\$state_$shell"
  [ "$state" = released ] || shells="$shells $shell"
done
[ "$shells" ] || exit 0

# Prints PID,GROUP,FOREGROUND,SESSION,START for at least the processes of our shells' sessions.
list_processes() {
  if [ "$ps" ]; then
    # macOS does not show sessions. The start is the weekday, month, day, time and year.
    "$ps" -A -o pid= -o pgid= -o tpgid= -o lstart= | while read -r pid group foreground _ _ day time _; do
      echo "$pid,$group,$foreground,,$day-$time"
    done
    return
  fi
  # Reading a file in sh is slow, so grep first finds those whose session field is one of our shells.
  sessions=$(echo $shells | tr ' ' '|')
  for file in $(grep -lE "[)] . [0-9]+ [0-9]+ ($sessions) " /proc/[0-9]*/stat); do
    read -r stat < "$file" || continue
    # After the name in brackets come fields 3 and up of proc(5).
    set -- \${stat##*) }
    echo "\${stat%% *},$3,$6,$4,\${20}"
  done
}

split_row() {
  IFS=,
  set -- $row
  unset IFS
  pid=$1 group=$2 foreground=$3 session=$4 started=$5
}

# Calls a function for each process of $table, with the variables of split_row set.
for_each_process() {
  for row in $table; do
    split_row
    case "$pid$group" in *[!0-9]*) continue ;; esac
    [ "$pid" -gt 1 ] && [ "$group" -gt 1 ] && "$@"
  done
}

# Notes a live shell's start time, which tells it from a later process with its pid, and its foreground as it is now.
note_shell() {
  eval "state=\\$state_$pid"
  [ "$state" = live ] && [ "$group" = "$pid" ] || return
  eval "started_$pid=\\$started"
  [ "$foreground" -gt 1 ] && eval "group_$pid=\\$foreground"
}

# Sends the given signals to a process if it is one of the shells, or in the foreground group of one.
signal_if_ours() {
  eval "shell_started=\\$started_$pid shell=\\$shell_of_$group"
  if [ -z "$shell_started" ] || [ "$shell_started" != "$started" ]; then
    [ "$shell" ] || return
    if [ -z "$ps" ]; then
      [ "$session" = "$shell" ] || return
      # A start-up file's background job is in the shell's own group, and reads /dev/null. It is only hung up on.
      [ "$1" = KILL ] && [ "$group" = "$shell" ] && [ "/proc/$pid/fd/0" -ef /dev/null ] && return
    fi
    # Killing the whole group also catches a child that was forked a moment ago.
    [ "$1" = KILL ] && [ "$group" != "$shell" ] && pid=-$group
  fi
  for signal; do kill -s "$signal" -- "$pid"; done
}

table=$(list_processes)
for_each_process note_shell
for shell in $shells; do
  eval "group=\\$group_$shell"
  eval "shell_of_$group=\\$shell"
done
# A stopped process acts on the hang-up only once it runs again.
for_each_process signal_if_ours HUP CONT
sleep ${GRACE_SECONDS}
table=$(list_processes)
for_each_process signal_if_ours KILL
`;

/** Without its comments, because the whole text shows in every listing of processes. */
export const WATCHDOG_SCRIPT = SCRIPT.replace(/^ *(#.*)?\n/gm, '');
