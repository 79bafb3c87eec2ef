"""The subcommands of `id3`, one module each."""
