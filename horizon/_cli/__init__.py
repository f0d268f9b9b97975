"""The `horizon` command. Each subcommand imports only what it needs, so that `horizon call` starts quickly."""
