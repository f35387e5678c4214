import re

from django.test import Client

from foveal.demo.command import demo_project
from foveal.demo.examples import EXAMPLES, Cost
from foveal.demo.running import example_runs, launch_other_examples
from foveal.evaluation.kinds import run_kinds
from foveal.platform.projects import operator
from foveal.vision.models import roles
from foveal.workers.jobs import end_job


def test_every_kind_of_run_and_every_model_has_an_example():
    assert {example.kind for example in EXAMPLES} == set(run_kinds())
    assert {role for example in EXAMPLES for role in example.roles} == set(roles())


def test_the_tour_leads_to_every_feature_and_says_how_to_add_what_is_missing(project, monkeypatch, tmp_path):
    """No worker runs here, so the later examples are only launched."""
    models, client = tmp_path / "models", Client()
    for role in roles().values():
        monkeypatch.setenv(role.variable, str(models))
    monkeypatch.setattr(roles()["face"], "packages", ())
    demo = demo_project()
    client.force_login(operator())

    def tour():
        return client.get("/projects/demo/tour/").text.partition("<main")[2]

    launch_other_examples(demo, Cost.LARGE_MODEL)
    assert set(example_runs(demo)) == {example.title for example in EXAMPLES if example.cost < Cost.MODEL}
    assert "<code>make demo EXTRAS=models</code>" in tour()
    links = re.findall(r'href="(.+?)"', tour())
    assert len(links) == 16 + len(example_runs(demo))
    assert {client.get(link).status_code for link in links} == {200}

    models.mkdir()
    monkeypatch.setenv("FOVEAL_LLM_URL", "http://127.0.0.1:1/v1")
    launch_other_examples(demo, Cost.MODEL)
    assert tour().count("not run") == sum(example.cost == Cost.LARGE_MODEL for example in EXAMPLES)

    before = example_runs(demo)
    end_job(before["Detecting objects"].job, before["Detecting objects"].job.State.FAILED, "Offline.")
    assert "To try again" in tour()
    launch_other_examples(demo, Cost.LARGE_MODEL)
    after = example_runs(demo)
    assert "restart the demo" not in tour()
    assert [title for title in before if after[title] != before[title]] == ["Detecting objects"]
    assert demo.jobs.filter(kind="run").count() == len(EXAMPLES)
