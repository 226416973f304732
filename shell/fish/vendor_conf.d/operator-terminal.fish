# fish finds this file through XDG_DATA_DIRS. It takes our directory out of that again, and out of every list that
# fish has made from it.

if set -q OPERATOR_TERMINAL_SCRIPTS
    set -l scripts $OPERATOR_TERMINAL_SCRIPTS
    set -g __operator_terminal_nonce $OPERATOR_TERMINAL_NONCE
    set -g __operator_terminal_after_startup $OPERATOR_TERMINAL_AFTER_STARTUP

    for list in fish_function_path fish_complete_path __fish_vendor_{functions,completions,conf}dirs
        set -l kept
        for directory in $$list
            for kind in functions completions conf
                test "$directory" = $scripts/fish/vendor_$kind.d; or continue
                set directory
                # With no XDG_DATA_DIRS, a fish that reads its own data directory would have had that in this place.
                contains -- "$__fish_data_dir/functions" $fish_function_path; or continue
                set -q OPERATOR_TERMINAL_SAVED_XDG_DATA_DIRS; and continue
                contains -- $__fish_data_dir/vendor_$kind.d $$list; or set directory $__fish_data_dir/vendor_$kind.d
            end
            set -a kept $directory
        end
        set -q $list; and set $list $kept
    end

    # The user's conf.d may have added to the variable by now, so only our own entry goes.
    set -l directories (string split : -- "$XDG_DATA_DIRS")
    if set -l index (contains --index -- $scripts $directories)
        set -e directories[$index]
        if set -q directories[1]
            set -gx XDG_DATA_DIRS (string join : -- $directories)
        else
            set -eg XDG_DATA_DIRS
        end
    end
    set -eg OPERATOR_TERMINAL_SCRIPTS
    set -eg OPERATOR_TERMINAL_NONCE
    set -eg OPERATOR_TERMINAL_AFTER_STARTUP
    set -eg OPERATOR_TERMINAL_SAVED_XDG_DATA_DIRS
    # An entry's variables wait in these until the user's files are done. A daemon that those start must not inherit them.
    set -l name
    for name in (set -gxn | string match 'OPERATOR_TERMINAL_CODE_*')
        set -gu $name $$name
    end

    # The editor's own script returns at once when it sees this, so a file that sources it does not double the marks.
    set -g VSCODE_SHELL_INTEGRATION 1
    source $scripts/fish/marks.fish
end
