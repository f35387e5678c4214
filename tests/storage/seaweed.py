"""A throwaway SeaweedFS on loopback: an S3 server that checks signatures."""

import itertools
import json
import socket
import subprocess
from contextlib import ExitStack, contextmanager

from foveal.platform.s3 import S3Storage
from tests.harness.programs import is_listening, program, wait_until

KEYS = {"access_key": "foveal-tests", "secret_key": "only-for-loopback"}
PORTS = [f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]


class Bucket:
    def __init__(self, port):
        self.url, self.numbers = f"http://127.0.0.1:{port}/foveal", itertools.count()

    def new_folder(self):
        """A storage of its own, and the variables that point Foveal at it."""
        options = KEYS | {"url": f"{self.url}/site-{next(self.numbers)}", "region": "us-east-1"}
        return S3Storage(**options), {f"FOVEAL_S3_{name.upper()}": value for name, value in options.items()}


@contextmanager
def running_bucket(folder):
    credentials = [{"accessKey": KEYS["access_key"], "secretKey": KEYS["secret_key"]}]
    identities = [{"name": "foveal", "credentials": credentials, "actions": ["Admin", "Read", "Write", "List"]}]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    with ExitStack() as sockets:
        ports = {name: sockets.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for name in PORTS}
    options = ports | {
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "dir": folder,
        "master.telemetry": "false",
        "master.volumeSizeLimitMB": 256,
        "volume.max": 20,
        "s3": "true",
        "s3.config": folder / "s3.json",
        "s3.port.iceberg": 0,
        "s3.localSocket": "s3.sock",
        "filer.localSocket": "filer.sock",
    }
    command = [program("weed"), "server", *(f"-{name}={value}" for name, value in options.items())]
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        wait_until(lambda: process.poll() is not None or is_listening(ports["s3.port"]))
        assert process.poll() is None, (folder / "log").read_text()
        bucket = Bucket(ports["s3.port"])
        bucket.new_folder()[0].client.create_bucket(Bucket="foveal")
        yield bucket
    finally:
        process.kill()
        process.wait()
