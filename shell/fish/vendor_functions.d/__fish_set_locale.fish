# fish runs the user's conf.d before any vendor's, so those files would see our variables, build on our XDG_DATA_DIRS,
# and hand both to whatever they `exec`. This function is one that fish loads earlier. Its name is not API: a fish
# that does not call it still loads vendor_conf.d.

source (status dirname)/../vendor_conf.d/operator-terminal.fish

# Now the function that fish asked for. Newer versions carry their functions in the binary.
if test -f $__fish_data_dir/functions/__fish_set_locale.fish
    source $__fish_data_dir/functions/__fish_set_locale.fish
else
    status get-file functions/__fish_set_locale.fish 2>/dev/null | source
end
