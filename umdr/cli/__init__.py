"""The `umdr` command: arguments in, text out."""
