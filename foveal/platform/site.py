"""Starting the web server, and working out the addresses that it answers on."""

import os
import socket
import time
from contextlib import suppress
from http.client import HTTPConnection

import psutil
from django.conf import settings

from foveal.platform.errors import FovealError
from foveal.platform.processes import Child

EVERY_INTERFACE = "0.0.0.0"
VIRTUAL_INTERFACES = ("docker", "br-", "veth", "virbr", "vmnet", "bridge", "tun", "utun")


def start_site(started: list[Child], *, host: str, port: int) -> str:
    """Start the server, wait until it answers, and return the address to give to other people."""
    try:
        bound = socket.gethostbyname(host)
        # Granian shares ports, so it would not notice another Foveal on this one.
        socket.create_server((bound, port)).close()
    except OSError as error:
        raise FovealError(
            f"Cannot listen on {host}:{port}: {error.strerror}. Choose another --host or --port."
        ) from error
    names = [*network_addresses(), socket.gethostname()] if bound == EVERY_INTERFACE else [host]
    os.environ["FOVEAL_HOSTS"] = ",".join([*settings.ALLOWED_HOSTS, *names])
    url = settings.PUBLIC_URL or f"http://{names[0]}:{port}"
    if not bound.startswith("127."):
        os.environ["FOVEAL_URL"] = url
    started.append(server := Child("foveal.platform.server", bound, str(port)))
    _wait_for(server, "127.0.0.1" if bound == EVERY_INTERFACE else bound, port)
    return url


def network_addresses() -> list[str]:
    """This machine's IPv4 addresses, with those that a phone is likeliest to reach first."""
    up = {name for name, status in psutil.net_if_stats().items() if status.isup}
    found = sorted(
        (name.startswith(VIRTUAL_INTERFACES), entry.address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == socket.AF_INET and not entry.address.startswith(("127.", "169.254."))
    )
    return [address for _, address in found]


def _wait_for(server: Child, host: str, port: int) -> None:
    while server.process.poll() is None:
        connection = HTTPConnection(host, port, timeout=5)
        with suppress(OSError):
            connection.request("HEAD", "/static/icon.svg")
            connection.getresponse()
            connection.close()
            return
        time.sleep(0.05)
    raise FovealError("The web server stopped while starting; its message is above.")
