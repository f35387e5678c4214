"""docker-compose.yml, read by Compose itself. Its commands and environment then run as plain processes."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import psycopg
import pytest
import redis
import requests

from tests.harness.deployment import Deployment
from tests.harness.programs import ROOT, free_port, program, wait_until
from tests.harness.services import Postgres
from tests.samples import cots_files, zipped


def resolved_services(folder, settings=""):
    if not (program("docker-compose") and program("caddy")):
        pytest.skip("Docker Compose and Caddy are not installed.")
    shutil.copy(ROOT / "docker-compose.yml", folder)
    if settings:
        (folder / ".env").write_text(settings)
    command = [program("docker-compose"), "--profile", "gpu", "--profile", "https", "config", "--format", "json"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout.replace("$$", "$"))["services"]


def test_the_file_is_valid_without_settings_and_exposes_only_the_site_on_loopback(tmp_path):
    services = resolved_services(tmp_path)
    usual = {name: service for name, service in services.items() if "profiles" not in service}
    assert {name for name, service in usual.items() if "healthcheck" in service} == set(usual) - {"secrets"}
    assert [(name, port["host_ip"]) for name in usual for port in usual[name].get("ports", [])] == [
        ("site", "127.0.0.1")
    ]
    assert services["gpu-worker"]["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]
    variables = {name for service in services.values() for name in service.get("environment", {})}
    assert all(name.endswith("_FILE") for name in variables if re.search("PASSWORD|SECRET|KEY", name))
    assert re.findall(r"^USER (\w+)", (ROOT / "Dockerfile").read_text(), re.MULTILINE) == ["foveal"]


class PlainCompose(Deployment):
    """Volumes become folders, and each service's name and port become a free port on loopback."""

    def __init__(self, folder, secrets):
        super().__init__(folder, command=())
        self.ports = {"5432": free_port(), "6379": free_port(), "8000": self.port}
        self.paths = {"/secrets/": f"{secrets}/", "/etc/caddy/": f"{folder}/"}
        self.url = f"https://localhost:{free_port()}"
        self.services = resolved_services(folder, f"FOVEAL_URL={self.url}\nFOVEAL_MASK_MODELS=facebook/sam-vit-huge\n")
        programs = [Path(sys.executable).parent, Path(program("caddy")).parent, os.environ["PATH"]]
        self.base = self.environment | {"PATH": os.pathsep.join(map(str, programs))}
        self.base |= {"XDG_DATA_HOME": str(folder), "XDG_CONFIG_HOME": str(folder)}

    def local(self, text):
        text = re.sub(r"\b(postgres|redis|site)(?=:\d{4})|0\.0\.0\.0", "127.0.0.1", text)
        text = re.sub(r"\b(5432|6379|8000)\b", lambda match: str(self.ports[match[0]]), text)
        return re.sub("|".join(self.paths), lambda match: self.paths[match[0]], text)

    def inside(self, name):
        variables = self.services[name].get("environment", {})
        self.environment = self.base | {key: self.local(value) for key, value in variables.items()}
        return self

    def up(self, name):
        return self.inside(name).spawn(*map(self.local, self.services[name]["command"]))

    def is_healthy(self, name):
        kind, *words = self.services[name]["healthcheck"]["test"]
        shell = ["sh", "-c"] if kind == "CMD-SHELL" else []
        return self.inside(name).run(*shell, *map(self.local, words), check=False).returncode == 0


@pytest.fixture
def compose(tmp_path, services):
    with tempfile.TemporaryDirectory() as folder, PlainCompose(tmp_path, folder) as compose:
        assert compose.up("secrets").wait() == 0
        # What PostgreSQL's image does with its two variables.
        given = compose.inside("postgres").environment
        postgres = Postgres(Path(folder), user=given["POSTGRES_USER"], password_file=given["POSTGRES_PASSWORD_FILE"])
        postgres.port = compose.ports["5432"]
        assert not compose.is_healthy("postgres")
        postgres.start()
        try:
            postgres.execute(f"CREATE DATABASE {given['POSTGRES_USER']}")
            yield compose
        finally:
            postgres.stop()


def start_caddy(compose):
    """Returns the certificate of the authority that it makes for `localhost`."""
    text = compose.local((ROOT / "Caddyfile").read_text())
    unprivileged = f"admin off\n\tdefault_bind 127.0.0.1\n\thttp_port {free_port()}"
    (compose.folder / "Caddyfile").write_text(text.replace("admin off", unprivileged))
    caddy = compose.up("https")
    wait_until(lambda: "certificate obtained" in caddy.log.read_text() or caddy.poll() is not None)
    return caddy, str(compose.folder / "caddy/pki/authorities/local/root.crt")


def test_its_services_become_healthy_and_do_a_run_over_https(compose):
    password = Path(compose.local("/secrets/postgres")).read_text()
    assert compose.up("secrets").wait() == 0
    assert Path(compose.local("/secrets/postgres")).read_text() == password
    started = {}
    for name in ("redis", "site", "worker"):
        assert not compose.is_healthy(name)
        started[name] = compose.up(name)
        wait_until(lambda name=name: compose.is_healthy(name), 300)
    assert compose.is_healthy("postgres")
    with pytest.raises(redis.AuthenticationError):
        redis.Redis("127.0.0.1", compose.ports["6379"]).ping()
    with pytest.raises(psycopg.OperationalError, match="password"):
        psycopg.connect(compose.inside("site").environment["DATABASE_URL"])
    assert "no issues" in compose.run("foveal", "check", "--deploy").stdout

    caddy, authority = start_caddy(compose)
    page = requests.Session()
    page.trust_env, page.verify = False, authority
    home = page.get(re.search(r"Sign in.*?(https://\S+)", started["site"].log.read_text())[1])
    assert home.ok
    assert "max-age" in home.headers["Strict-Transport-Security"]
    assert page.cookies
    assert all(cookie.secure for cookie in page.cookies)
    plain = page.get(f"http://127.0.0.1:{compose.port}/account/", allow_redirects=False)
    assert plain.headers["Location"] == f"{compose.url}/account/"

    page.headers["Authorization"] = f"Bearer {compose.inside('site').run('foveal', 'token').stdout.strip()}"
    compose.session = page
    files = {"files": ("cots.zip", zipped(cots_files()))}
    upload = compose.api("POST", "imports", data={"project": "default", "name": "cots"}, files=files).json()
    compose.finished(f"imports/{upload['id']}")
    run = compose.api("POST", "runs", json={"dataset": 1, "kind": "saliency", "methods": ["centre"]}).json()
    job = compose.finished(f"runs/{run['id']}")["job"]
    assert (job["state"], job["failures"]) == ("done", [])
    masks = [model["name"] for model in compose.api("GET", "workers").json()["models"] if model["role"] == "mask"]
    assert masks == ["facebook/sam-vit-huge"]

    for name in ("worker", "site"):
        started[name].terminate()
        assert started[name].wait(60) == 0
        assert not compose.is_healthy(name)
    assert page.get(f"{compose.url}/account/").status_code == 502
    assert "remote_ip" not in caddy.log.read_text()
