"""Load jobs: each reads one file into the store, all or nothing."""
