# Reports prompts, commands and the working directory with OSC 633.

# `new` until the first prompt, and then `reading` a line or `running` it.
set -g __operator_terminal_state new
# Numbers the copies of the user's fish_prompt that our wrappers call.
set -g __operator_terminal_copies 0

function __operator_terminal_before_prompt --on-event fish_prompt
    switch $__operator_terminal_state
        case new
            # As in the built-in terminal, a start-up file can opt out by erasing this.
            if not set -q VSCODE_SHELL_INTEGRATION
                functions -e __operator_terminal_{before_prompt,before_command,after_command,cancel}
                return
            end
            # Other extensions' changes to the environment, from src/core/launch/after-startup.ts.
            eval $__operator_terminal_after_startup
            printf '\e]633;P;HasRichCommandDetection=True\a'
        case reading
            printf '\e]633;D\a'
    end
    set -g __operator_terminal_state reading
    printf '\e]633;P;Cwd=%s\a' (__operator_terminal_escape $PWD)
    __operator_terminal_wrap
end

function __operator_terminal_before_command --on-event fish_preexec
    __operator_terminal_unwrap
    string match -qr '\S' -- $argv[1]; or return
    printf '\e]633;E;%s;%s\a\e]633;C\a' (__operator_terminal_escape $argv[1]) "$__operator_terminal_nonce"
    set -g __operator_terminal_state running
    set -g __operator_terminal_generation $status_generation
end

function __operator_terminal_after_command --on-event fish_postexec
    set -l last $status
    test $__operator_terminal_state = running; or return
    # A suspended job needs its modes after `fg`. It leaves $status as it was, or from 145 to 150.
    if contains $last 0 14{5,6,7,8,9} 150; or test "$status_generation" = "$__operator_terminal_generation"
        printf '\e]633;D;%s\a' $last
    else
        # A program that crashed or was killed has not put the terminal back. bash/marks.bash explains the
        # sequences. `stty` would come too late: fish has already saved the settings for the next command.
        printf '\e[<99u\e7\e[r\e[?1049l\e[<99u\e[?1;9;1000;1002;1003;1004;1006;1016;2004;2026;2031l'
        printf '\e[?7;25h\e[4l\e>\e(B\x0f\e[m\e]633;D;%s\a' $last
    end
end

# In fish 3, Ctrl-C draws a new prompt with no fish_prompt event. Later versions stay at the same prompt.
function __operator_terminal_cancel --on-event fish_cancel
    string match -q '3.*' $version; and test $__operator_terminal_state = reading; and printf '\e]633;D\a'
end

function __operator_terminal_is_wrapped
    functions -q fish_prompt; and contains 'Operator Terminal marks' (functions --details --verbose fish_prompt)
end

# Puts marks around fish_prompt, only while fish reads a line: `funcsave` or a virtualenv must find the user's own.
function __operator_terminal_wrap
    functions -q fish_prompt; and not __operator_terminal_is_wrapped; or return
    # A new name if the last copy is still there: someone has wrapped our wrapper, which goes on calling that copy.
    functions -q __operator_terminal_prompt_$__operator_terminal_copies
    and set -g __operator_terminal_copies (math $__operator_terminal_copies + 1)
    set -l copy __operator_terminal_prompt_$__operator_terminal_copies
    functions --copy fish_prompt $copy

    function fish_prompt --inherit-variable copy --description 'Operator Terminal marks'
        # First, while $status and $pipestatus are still the command's.
        set -l lines ($copy $argv)
        set -q lines[1]; or set lines ''
        set lines (string replace -ar '\e\]633;[AB]\a' '' -- $lines)
        set lines[1] \e\]633\;A\a$lines[1]
        set lines[-1] $lines[-1]\e\]633\;B\a
        string join \n -- $lines
    end
end

function __operator_terminal_unwrap
    __operator_terminal_is_wrapped; or return
    set -l copy __operator_terminal_prompt_$__operator_terminal_copies
    functions -q $copy; or return
    functions -e fish_prompt
    functions --copy $copy fish_prompt
    functions -e $copy
end

# Prints its argument with nothing left in it that could end the sequence or one of its fields.
function __operator_terminal_escape --argument-names text
    # A command substitution splits at newlines, so those are escaped by joining the pieces.
    set text (string replace -a \\ \\\\ -- $text | string replace -a ';' '\x3b' | string join '\x0a')
    # The C1 controls too, which include a terminator.
    while set -l character (string match -r '[\x01-\x1f\x7f-\x9f]' -- "$text")
        set text (string replace -a -- $character (printf '\\\\x%02x' "'$character") $text)
    end
    printf '%s\n' "$text"
end
