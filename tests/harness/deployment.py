"""A Foveal installation driven from outside, as its users drive it."""

import json
import os
import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from functools import cached_property

import psutil
import psycopg
import requests

from tests.harness.programs import ROOT, free_port, wait_until


class Deployment:
    def __init__(self, folder, command=(sys.executable, "-m", "foveal"), **variables):
        self.folder, self.home, self.command = folder, folder / "home", list(command)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("DATABASE_", "DJANGO_"))}
        self.environment = inherited | {"FOVEAL_HOME": str(self.home), "PYTHONPATH": str(ROOT)} | variables
        self.port, self.processes = free_port(), []
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            self.kill(process)

    def run(self, *arguments, check=True):
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, encoding="utf-8")
        assert not check or done.returncode == 0, done.stderr
        return done

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json").stdout)

    def refusal(self, *arguments):
        """The one line with which a command must fail."""
        done = self.run(*arguments, check=False)
        assert done.returncode != 0
        assert not done.stdout
        assert "Traceback" not in done.stderr
        return done.stderr.splitlines()[-1]

    def spawn(self, *arguments):
        """Start a command without waiting. Its output is in `process.log`."""
        log = self.folder / f"process-{len(self.processes)}.log"
        with log.open("w") as output:
            command = [*self.command, *map(str, arguments)]
            process = subprocess.Popen(command, env=self.environment, cwd=self.folder, stdout=output, stderr=output)
        process.log = log
        self.processes.append(process)
        return process

    def start(self, *arguments):
        """Start a command that keeps running, and wait until it says so."""
        process = self.spawn(*arguments)
        wait_until(lambda: process.poll() is not None or "Ctrl-C" in process.log.read_text(), 300)
        assert process.poll() is None, process.log.read_text()
        return process

    def serve(self, *options):
        return self.start("serve", "--port", self.port, *options)

    def kill(self, process):
        """kill -9 of the process and everything that it started."""
        if process.poll() is None:
            family = psutil.Process(process.pid).children(recursive=True)
            process.kill()
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.send_signal(signal.SIGKILL)
            process.wait()

    def sign_in_link(self, username="admin"):
        return self.run("sign-in", username, "--port", self.port).stdout.strip()

    def signed_in(self):
        """A session that has followed a sign-in link, as a browser does."""
        session = requests.Session()
        session.get(self.sign_in_link(), headers={"Sec-Fetch-Mode": "navigate"})
        return session

    @cached_property
    def session(self):
        session = requests.Session()
        session.headers["Authorization"] = f"Bearer {self.run('token').stdout.strip()}"
        return session

    def api(self, method, path, **options):
        response = self.session.request(method, f"{self.url}/api/{path}", timeout=120, **options)
        assert response.ok, response.text
        return response

    def finished(self, path):
        """Poll an import or a run until its job has ended."""
        return wait_until(lambda: (row := self.api("GET", path).json())["job"]["state"] != "running" and row, 180)

    def sql(self, query):
        url = self.environment.get("DATABASE_URL")
        with closing(psycopg.connect(url) if url else sqlite3.connect(self.home / "foveal.sqlite3", 60)) as connection:
            return [tuple(row) for row in connection.execute(query)]


def printed_link(process, label):
    return re.search(rf"{label}.*?(http://\S+)", process.log.read_text())[1]
