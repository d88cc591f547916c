"""DQB (Alshamlan 2018): interval rules found by a bee colony."""
