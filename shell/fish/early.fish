# fish runs the user's conf.d before any vendor's, so those files would see our variables, build on our XDG_DATA_DIRS,
# and hand both to whatever they `exec`. So vendor_functions.d stands in for functions that fish loads earlier still,
# and $argv[1] is the one that it asked for. That order is not API: without it, fish still finds vendor_conf.d.

source $OPERATOR_TERMINAL_SCRIPTS/fish/vendor_conf.d/operator-terminal.fish

# Now the real function. Newer versions carry their functions in the binary.
if contains -- "$__fish_data_dir/functions" $fish_function_path; and test -f $__fish_data_dir/functions/$argv[1].fish
    source $__fish_data_dir/functions/$argv[1].fish
else
    status get-file functions/$argv[1].fish 2>/dev/null | source
end
