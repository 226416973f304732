#!/bin/sh
# A stand-in for macOS's ps on Linux: real processes, laid out as adv_cmds-237 does (ps/keyword.c and ps/print.c).
# It takes only the options and keywords whose meaning was checked there.
keywords=
while [ $# -gt 0 ]; do
  case "$1 $2" in
    '-A '* | '-ww '*) shift ;;
    '-o pid=' | '-o ppid=' | '-o pgid=' | '-o tpgid=' | '-o stat=' | '-o lstart=' | '-o args=')
      keywords="$keywords ${2%=}"
      shift 2
      ;;
    *) echo "ps: $1 $2: not checked against Apple's source" >&2; exit 1 ;;
  esac
done

# Apple's ps sorts by terminal before pid.
ps -A -ww --sort tty,pid -o pid=,ppid=,pgid=,tpgid=,stat=,lstart=,args= | awk -v keywords="$keywords" '{
  cell["pid"] = sprintf("%5d", $1)
  cell["ppid"] = sprintf("%5d", $2)
  cell["pgid"] = sprintf("%5d", $3)
  cell["tpgid"] = sprintf("%4d", $4 < 0 ? 0 : $4)
  state = $5; sub(/l/, "", state); sub(/D/, "U", state)
  cell["stat"] = sprintf("%-4s", state)
  cell["lstart"] = sprintf("%-28s", sprintf("%s %s %2d %s %s", $6, $7, $8, $9, $10))
  args = $0
  for (i = 0; i < 10; i++) sub(/^ *[^ ]+ */, "", args)
  cell["args"] = state ~ /^Z/ ? "<defunct>" : args
  count = split(keywords, names, " ")
  for (i = 1; i <= count; i++) printf "%s%s", cell[names[i]], i < count ? " " : "\n"
}'
