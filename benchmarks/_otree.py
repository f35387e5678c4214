"""The same click test in oTree 6, installed in a throwaway environment."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import requests

from tests.harness.crowd import cpu_used, family
from tests.harness.programs import free_port, is_listening, wait_until
from tests.samples import write_files

TRIALS = 10
PROJECT = {
    "settings.py": """
SESSION_CONFIGS = [dict(name="clicks", app_sequence=["clicks"], num_demo_participants=1)]
SESSION_CONFIG_DEFAULTS = dict(real_world_currency_per_point=1, participation_fee=0, doc="")
LANGUAGE_CODE, REAL_WORLD_CURRENCY_CODE, USE_POINTS = "en", "EUR", False
ADMIN_USERNAME, ADMIN_PASSWORD, SECRET_KEY = "admin", None, "benchmark"
""",
    "clicks/__init__.py": f"""
from otree.api import *

class C(BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "clicks", None, {TRIALS}

class Subsession(BaseSubsession):
    pass

class Group(BaseGroup):
    pass

class Player(BasePlayer):
    x = models.FloatField()
    y = models.FloatField()
    time_ms = models.FloatField()

class Trial(Page):
    form_model, form_fields = "player", ["x", "y", "time_ms"]

page_sequence = [Trial]
""",
    "clicks/Trial.html": """{{ block content }}<img src="{{ static 'image.jpg' }}">
<input type="hidden" name="x"><input type="hidden" name="y"><input type="hidden" name="time_ms">{{ endblock }}""",
}


def otree_ms_per_trial(folder: Path, image: bytes, participants: int) -> float:
    """Server CPU in production mode on SQLite, with the session's creation but without oTree's scripts and styles."""
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    subprocess.run([folder / "venv/bin/pip", "install", "--quiet", "otree>=6,<7"], check=True, capture_output=True)
    project = write_files(folder / "project", PROJECT | {"_static/image.jpg": image})
    variables = os.environ | {"OTREE_PRODUCTION": "1", "PATH": f"{folder / 'venv/bin'}:{os.environ['PATH']}"}
    variables.pop("DATABASE_URL", None)
    quietly = {"cwd": project, "env": variables, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run(["otree", "resetdb", "--noinput"], check=True, **quietly)
    port = free_port()
    server = subprocess.Popen(["otree", "prodserver1of2", f"127.0.0.1:{port}"], **quietly)
    try:
        wait_until(lambda: is_listening(port))
        _run_session(f"http://127.0.0.1:{port}", 2)
        before = cpu_used(server)
        _run_session(f"http://127.0.0.1:{port}", participants)
        return 1000 * (cpu_used(server) - before) / (participants * TRIALS)
    finally:
        for process in family(server):
            process.kill()


def _run_session(site: str, participants: int) -> None:
    asked = {"session_config_name": "clicks", "num_participants": participants}
    link = requests.post(f"{site}/api/sessions", json=asked, timeout=120).json()["session_wide_url"]

    def take_part(_: int) -> None:
        with requests.Session() as browser:
            page = browser.get(link)
            for _ in range(TRIALS):
                browser.get(f"{site}/static/image.jpg").raise_for_status()
                page = browser.post(page.url, {"x": 10, "y": 20, "time_ms": 900})
            assert "OutOfRange" in page.url, f"The participant did not finish: {page.url}"

    with ThreadPoolExecutor(10) as pool:
        list(pool.map(take_part, range(participants)))
