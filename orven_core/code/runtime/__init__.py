"""Resolution of run-time facts: entry points, environment variables and resources."""
