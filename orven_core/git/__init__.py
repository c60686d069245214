"""Access to git. No other package starts a git process."""
