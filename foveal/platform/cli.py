"""The command line. A command's module is imported only when it runs, so that `--help` is instant."""

import os
import sys
from importlib import import_module
from typing import NamedTuple

import click

from foveal import __version__
from foveal.platform.errors import FovealError


class Entry(NamedTuple):
    target: str
    summary: str
    needs_database: bool = True


CODEC = "foveal.evaluation.codec_commands"
COMMANDS = {
    "demo": Entry("foveal.demo.command:demo", "Start the site with an example project."),
    "serve": Entry("foveal.workers.commands:serve", "Start the site and its workers."),
    "worker": Entry("foveal.workers.commands:worker", "Start workers alone."),
    "import": Entry("foveal.datasets.commands:import_", "Import a folder, a ZIP or a file."),
    "subset": Entry("foveal.datasets.commands:subset", "Name a selection of a dataset's images."),
    "task": Entry("foveal.annotations.ranks.commands:task", "Create an annotation task, see its agreement, freeze it."),
    "run": Entry("foveal.evaluation.commands:run", "Run methods on a dataset and wait for the result."),
    "export": Entry("foveal.evaluation.commands:export", "Write a dataset's or a run's data to standard output."),
    "score": Entry("foveal.evaluation.score_command:score", "Score predicted ranks against true ones.", False),
    "encode": Entry(f"{CODEC}:encode", "Compress an image, keeping a region at full quality.", False),
    "decode": Entry(f"{CODEC}:decode", "Turn an encoded file back into an image.", False),
    "models": Entry("foveal.workers.model_command:models", "List, fetch and check pretrained models.", False),
    "backup": Entry("foveal.platform.backup.commands:backup", "Write all data to one file, while it is in use.", False),
    "restore": Entry("foveal.platform.backup.commands:restore", "Fill a new installation from a backup.", False),
    "storage": Entry("foveal.datasets.commands:storage", "Show how much space each project's files take."),
    "sign-in": Entry("foveal.platform.commands:sign_in", "Print a sign-in link that works once."),
    "token": Entry("foveal.platform.commands:token", "Print a new API token."),
}
DJANGO_COMMANDS = ("check", "dbshell", "makemigrations", "migrate", "shell", "showmigrations", "spectacular")

json_option = click.option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, entry.summary) for name, entry in COMMANDS.items()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        entry = COMMANDS[cmd_name]
        if entry.needs_database:
            from foveal.platform.bootstrap import load_django, prepare_database

            load_django()
            if "--help" not in ctx.args + sys.argv:
                prepare_database()
        module, name = entry.target.split(":")
        command: click.Command = getattr(import_module(module), name)
        return command


@click.group(cls=Commands, epilog=f"Django's own commands also work: {', '.join(DJANGO_COMMANDS)}.")
@click.version_option(__version__)
def foveal() -> None:
    """Research on what matters in an image."""


def main() -> None:
    # Foveal works on many images at once; a BLAS thread pool under each would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        if len(sys.argv) > 1 and sys.argv[1] in DJANGO_COMMANDS:
            _run_django_command()
        else:
            foveal(sys.argv[1:] or ["--help"], prog_name="foveal", standalone_mode=False)
    except FovealError as error:
        _exit_with(str(error))
    except click.ClickException as error:
        _exit_with(error.format_message())
    except click.Abort:
        sys.exit(130)


def _run_django_command() -> None:
    from django.core.management import execute_from_command_line

    from foveal.platform.bootstrap import load_django

    load_django()
    execute_from_command_line(["foveal", *sys.argv[1:]])


def _exit_with(message: str) -> None:
    sys.exit(f"Error: {' '.join(message.split())}")
