# Takes the directory and variables that src/core/launch/handover.ts offers. That file explains the format, and the
# `sh` command that reads it.

function __operator_terminal_take_offer
    set -l fifo "$__operator_terminal_handover"
    test -p $fifo; and test -O $fifo; and not test -L $fifo; or return
    set -l line (/bin/sh -c \
        'exec 3<>"$1" <"$1" 3>&-; command -p rm -f "$1"; IFS= read -r line && printf %s "$line"' sh $fifo 2>/dev/null)
    string match -q -- "$__operator_terminal_nonce *" "$line"; or return
    eval "__operator_terminal_apply_offer $line" >/dev/null 2>&1
    and printf '\e]633;P;HandedOver=%s\a' $__operator_terminal_nonce
end

function __operator_terminal_apply_offer
    builtin cd $argv[2]; or return
    for word in $argv[3..]
        # Unlike a command substitution, this keeps the line breaks in a value.
        string match -qr '(?s)^(?<name>\w+)(?<sign>=?)(?<value>.*)' -- $word
        if test -n "$sign"
            set -gx $name "$value"
        else
            set -eg $name
            # A universal variable belongs to every fish, so it is only hidden behind an empty one.
            set -qU $name; and set -gx $name
        end
    end
    return 0
end
