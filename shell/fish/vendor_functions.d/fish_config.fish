# A function that fish 4.6 loads before conf.d. See early.fish.
source $OPERATOR_TERMINAL_SCRIPTS/fish/early.fish fish_config
