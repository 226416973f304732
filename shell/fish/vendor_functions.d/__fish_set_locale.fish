# The first function that fish 3 loads. See early.fish.
source $OPERATOR_TERMINAL_SCRIPTS/fish/early.fish __fish_set_locale
