import json
import os
import pkgutil
import sys
from importlib import import_module

import click

import benchmarks

NAMES = [module.name for module in pkgutil.iter_modules(benchmarks.__path__) if not module.name.startswith("_")]


@click.command()
@click.argument("name", type=click.Choice(NAMES))
@click.option("--quick", is_flag=True, help="Take under three minutes.")
@click.option("--json", "as_json", is_flag=True)
def main(name: str, quick: bool, as_json: bool) -> None:
    """Measure Foveal and its baseline side by side."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.dont_write_bytecode = True  # Baselines are imported from a folder that is not ours.
    figures = import_module(f"benchmarks.{name}").measure(quick)
    lines = (f"{key:<32}{round(value, 4) if isinstance(value, float) else value}" for key, value in figures.items())
    click.echo(json.dumps(figures) if as_json else "\n".join(lines))


main()
