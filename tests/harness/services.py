"""A throwaway PostgreSQL and Redis on loopback."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.harness.programs import free_port, is_listening, postgres_folder, wait_until


class Postgres:
    def __init__(self, folder, *, fsync=True, user="postgres", password_file=None):
        self.folder, self.port, self.numbers, self.fsync = folder, free_port(), itertools.count(), fsync
        self.user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.
        if self.user:
            shutil.chown(folder, self.user)
        self.login = f"{user}:{Path(password_file).read_text().strip()}" if password_file else user
        access = ["--auth=scram-sha-256", f"--pwfile={password_file}"] if password_file else ["--auth=trust"]
        # Text sorts as in the official image, and so not as in SQLite.
        locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=icu", "--icu-locale=en-US"]
        self._call("initdb", *access, f"--username={user}", *locale, "--no-sync")

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync={self.fsync}"
        self._call("pg_ctl", "start", "--wait", "--log", self.folder / "log", "-o", options)

    def stop(self):
        self._call("pg_ctl", "stop", "--mode=immediate")

    def new_database(self, copy_of="template1"):
        """The URL of an empty database, or of a copy of the one at another URL."""
        name = f"foveal_{next(self.numbers)}"
        self.execute(f"CREATE DATABASE {name} TEMPLATE {copy_of.rpartition('/')[2]}")
        return self.url(name)

    def url(self, database):
        return f"postgresql://{self.login}@127.0.0.1:{self.port}/{database}"

    def execute(self, statement):
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def _call(self, program, *arguments):
        command = [postgres_folder() / program, "--pgdata", self.folder / "data", *arguments]
        subprocess.run(command, check=True, user=self.user, cwd=self.folder, stdout=subprocess.DEVNULL)


class Redis:
    def __init__(self):
        self.port, self.numbers = free_port(), itertools.count()

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--databases", "500"]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_until(lambda: is_listening(self.port))

    def stop(self):
        self.process.kill()
        self.process.wait()

    def new_database(self):
        return f"redis://127.0.0.1:{self.port}/{next(self.numbers)}"


@contextmanager
def running_services(*, fsync=True):
    """Without fsync, PostgreSQL still survives its own crash, though not the machine's."""
    with tempfile.TemporaryDirectory(prefix="foveal-postgres-") as folder:
        postgres, redis = Postgres(Path(folder), fsync=fsync), Redis()
        postgres.start()
        try:
            redis.start()
            try:
                yield postgres, redis
            finally:
                redis.stop()
        finally:
            postgres.stop()
