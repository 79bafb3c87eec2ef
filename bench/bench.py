"""Times the product beside its rivals. Each ratio is from one run. With no PARTS, runs them all."""

from pathlib import Path

import click
import on_board
import on_pc
from figures import Settings, Skipped

PARTS = {part.__name__: part for part in (*on_pc.PARTS, *on_board.PARTS)}
FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)
LISTING = "\b\n" + "\n".join(f"{name:12}{part.__doc__}" for name, part in PARTS.items())


@click.command(help=__doc__, epilog=LISTING)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)), metavar="[PARTS]...")
@click.option("--board", default="virtual", show_default=True)
@click.option("--rows", default=100_000, show_default=True, help="Of the table made for this computer.")
@click.option("--extratrees", type=FILE, help="emlearn_extratrees.mpy for the board.")
@click.option("--emlearn", type=FILE, help="emlearn_trees.mpy for the board.")
@click.option("--earlier", type=FILE, help="The id3 command of an earlier release.")
@click.option("--chart", type=Path, help="Draw the speed-ups over the textbook learner here, as SVG.")
def main(parts, **given):
    for name in parts or PARTS:
        print(f"\n## {name}\n\n{PARTS[name].__doc__}\n", flush=True)
        try:
            PARTS[name](Settings(**given))
        except Skipped as reason:
            print(f"Skipped: {reason}.")


if __name__ == "__main__":
    main()
