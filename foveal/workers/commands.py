"""Commands that keep the site and workers running."""

import os
import socket
from collections.abc import Callable, Sequence

import click

from foveal.platform.commands import sign_in_url
from foveal.platform.errors import FovealError
from foveal.platform.processes import Child, children, keep_alive
from foveal.platform.projects import operator
from foveal.platform.site import start_site
from foveal.workers.models import Worker
from foveal.workers.stages import CPU, GPU, INTERACTIVE, QUEUES

DEFAULT_PROCESSES = min(os.cpu_count() or 1, 4)

host_option = click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets your network in.")
port_option = click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)


def start_workers(queues: Sequence[str], processes: int) -> list[Child]:
    """Work that a person waits on gets a process of its own, and only one process holds the large models."""
    plans = [[CPU] for _ in range(processes)] if CPU in queues else []
    if GPU in queues:
        plans[:1] = [[GPU, *plans[0]] if plans else [GPU]]
    if INTERACTIVE in queues:
        plans.append([INTERACTIVE])
    return [Child("foveal.workers.process", *plan) for plan in plans]


def serve_until_stopped(*, host: str, port: int, workers: bool, links: Callable[[str], dict[str, str]]) -> None:
    with children() as started:
        url = start_site(started, host=host, port=port)
        if workers:
            started += start_workers(QUEUES, DEFAULT_PROCESSES)
        lines = [f"  {label + ':':<22}{link}" for label, link in links(url).items()]
        click.echo("\n".join([f"Foveal is running at {url}", *lines, "Press Ctrl-C to stop."]))
        keep_alive(started)


@click.command()
@host_option
@port_option
@click.option("--workers/--no-workers", default=True, help="Leave them out where `foveal worker` runs separately.")
def serve(host: str, port: int, workers: bool) -> None:
    """Start the site and its workers. Until `admin` has a password, this prints a link that signs them in."""
    user = operator()

    def links(url: str) -> dict[str, str]:
        return {} if user.has_usable_password() else {"Sign in (works once)": sign_in_url(user, url)}

    serve_until_stopped(host=host, port=port, workers=workers, links=links)


@click.command()
@click.option("--queues", default=",".join(QUEUES), show_default=True)
@click.option("--processes", type=click.IntRange(1), default=DEFAULT_PROCESSES, help="How many serve the cpu queue.")
@click.option("--check", is_flag=True, help="Start nothing, and fail unless a worker on this machine is alive.")
def worker(queues: str, processes: int, check: bool) -> None:
    """Start workers, and restart any that die."""
    if check:
        if not Worker.alive().filter(name__startswith=f"{socket.gethostname()}:").exists():
            raise FovealError("No worker on this machine is alive.")
        return
    names = [name.strip() for name in queues.split(",")]
    if unknown := set(names) - set(QUEUES):
        raise FovealError(f"There is no queue called {min(unknown)!r}. Choose from {', '.join(QUEUES)}.")
    with children() as started:
        started += start_workers(names, processes)
        click.echo(f"Working on {', '.join(names)}. Press Ctrl-C to stop.", err=True)
        keep_alive(started)
