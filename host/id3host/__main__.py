"""`python -m id3host` is the `id3` command."""

from id3host.cli import main

main(prog_name="id3")
