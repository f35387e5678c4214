"""The demo, from a wheel installed outside the checkout."""

import signal
import socket
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import psutil
import pytest
import requests
from playwright.sync_api import expect

from foveal.platform.site import network_addresses
from tests.clicks.in_browser import begin, press
from tests.harness.browser import PHONE, scrolls_sideways
from tests.harness.deployment import Deployment, printed_link
from tests.harness.programs import ROOT, is_listening


def call(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    call(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.iterdir())


def install(source, folder):
    """A new environment that borrows this one's libraries, though not its link to the checkout."""
    call(sys.executable, "-m", "venv", "--without-pip", folder)
    libraries = sysconfig.get_path("purelib", vars={"base": folder})
    Path(libraries, "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = "--no-deps", "--no-build-isolation", "--ignore-installed"
    call(folder / "bin/python", "-m", "pip", "install", *options, source, cwd=folder, env={"PATH": "/usr/bin:/bin"})
    return folder / "lib"


def test_a_git_url_installs_what_the_wheel_holds(wheel, tmp_path):
    clone = tmp_path / "clone"
    call("git", "init", clone)
    git = "git", "-c", "user.name=test", "-c", "user.email=test@example.org", "--git-dir", clone / ".git"
    call(*git, "--work-tree", ROOT, "add", "foveal", "pyproject.toml", "README.md", ".gitignore", cwd=ROOT)
    call(*git, "commit", "--message", "The checkout as it stands")
    [package] = install(f"git+{clone.as_uri()}", tmp_path / "venv").glob("*/site-packages/foveal")
    for name in zipfile.ZipFile(wheel).namelist():
        assert not name.startswith("foveal/") or (package.parent / name).is_file()


def test_the_demo_is_full_from_the_start_and_ctrl_c_stops_it(wheel, tmp_path, windows):
    install(wheel, tmp_path / "venv")
    with Deployment(tmp_path, [tmp_path / "venv/bin/foveal"], PYTHONPATH="") as site:
        assert str(tmp_path) in site.run("shell", "-c", "import foveal; print(foveal.__file__)").stdout
        demo = site.start("demo", "--port", site.port, "--models", "none")
        link = printed_link(demo, "Sign in")
        researcher = windows.open(link, PHONE)
        expect(researcher.get_by_role("heading", name="Foveal demo")).to_be_visible()
        assert not scrolls_sideways(researcher)
        assert "sign-in" in requests.get(link, timeout=60).url

        researcher.get_by_role("link", name="Tour every feature").click()
        expect(researcher.get_by_role("link", name="Rate curves")).to_be_visible()
        expect(researcher.get_by_text("running", exact=True)).to_have_count(0, timeout=300_000)
        runs = site.api("GET", "runs").json()["results"]
        assert {(run["job"]["state"], len(run["job"]["failures"])) for run in runs} == {("done", 0)}
        saliency = next(run for run in runs if run["job"]["title"] == "Saliency against clicks")
        researcher.goto(f"{site.url}/runs/{saliency['id']}/")
        expect(researcher.locator(".chart .point").first).to_be_visible()
        expect(researcher.get_by_text("simulated").first).to_be_visible()

        participant = begin(windows, printed_link(demo, "Participant"), PHONE)
        press(participant, touch=True)
        expect(participant.get_by_text("1 of")).to_be_visible()

        family = psutil.Process(demo.pid).children(recursive=True)
        demo.send_signal(signal.SIGINT)
        demo.wait(60)
        assert len(family) > 3
        assert not psutil.wait_procs(family, 30)[1]
        assert not is_listening(site.port)
        assert "Traceback" not in demo.log.read_text()


def test_serving_the_network_prints_an_address_that_it_answers_on(embedded):
    server = embedded.serve("--host", "0.0.0.0", "--no-workers")
    host = printed_link(server, "Foveal is running").removeprefix("http://")
    assert host.startswith((*network_addresses(), socket.gethostname()))
    assert not host.startswith(("0.0.0.0", "127."))
    answers = [requests.get(f"{embedded.url}/sign-in/", headers={"Host": name}, timeout=60) for name in (host, "other")]
    assert [answer.status_code for answer in answers] == [200, 400]
