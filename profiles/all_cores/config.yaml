# `rulomics run` puts this profile first, so that a user's own profile overrides it.
cores: all
