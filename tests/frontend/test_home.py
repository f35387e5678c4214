import re

from foveal.annotations.clicks.models import Click, ClickSource
from foveal.annotations.clicks.queries import tally, tally_sources
from foveal.annotations.clicks.studies import create_study, set_state
from foveal.datasets.selection import create_subset
from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.launching import launch_run
from foveal.frontend.next_steps import next_steps
from tests.clicks.crowd import Visitor
from tests.samples import photos


def actions(project):
    return [step.action for step in next_steps(project)]


def test_the_home_page_leads_from_photos_to_a_run(project, researcher, import_files):
    dataset = import_files(photos(2)).dataset
    assert actions(project) == ["Create a study", "Detect them"]
    assert "Detect them" in researcher.get(dataset.get_absolute_url()).text
    study = create_study(dataset=dataset, name="First", target_clicks=1)
    assert actions(project)[0] == "Preview and open it"
    set_state(study, "open")
    assert actions(project)[0] == "Share its link"
    Visitor(study).finish()
    assert actions(project)[:2] == ["Close it", "Score saliency methods"]
    page = researcher.get(f"/projects/{project.slug}/").content.decode()
    assert all(text in page for text in ("2 images", "2 clicks", f"/datasets/{dataset.pk}/runs/new/saliency/"))


def test_a_studys_page_launches_a_run_on_its_own_clicks_alone(dataset, researcher):
    study = create_study(dataset=dataset, name="Tea & cake", state="open", batch_size=3)
    Visitor(study).finish()
    link = re.search(r'href="([^"]+)">Score methods', researcher.get(study.get_absolute_url()).text)[1]
    assert '<option value="Tea &amp; cake" selected>' in researcher.get(link).text


def test_the_list_of_runs_tells_apart_runs_of_one_kind(dataset, researcher):
    create_subset(dataset=dataset, name="Few", sample=2)
    for choices in (
        {"methods": ["sara", "centre"], "parameters": {"grid": [4, 6]}},
        {"methods": ["itti"], "subset": "Few"},
    ):
        launch_run(**launch_arguments(kind=find_kind("saliency"), dataset=dataset, **choices))
    page = researcher.get(f"/projects/{dataset.project.slug}/runs/").text
    assert re.findall("<small>(.*?)</small>", page) == ["Few · itti", "sara, centre · by grid"]
    assert "What to do next" not in researcher.get(dataset.get_absolute_url()).text


def test_running_counts_agree_with_the_clicks(dataset, import_files):
    import_files({"timed.csv": "image,x,y,time_ms\nmugs_no/1_colour,1,1,20\nmugs_no/1_colour,1,1,900"})
    study = create_study(dataset=dataset, name="Crowd", state="open", batch_size=3, simulated=True)
    Visitor(study).finish()
    Visitor(study).finish(time_ms=60_000)
    counted = tally_sources(ClickSource.objects.all())
    assert counted == tally(Click.objects.all())
    assert (counted.valid, counted.simulated, counted.left_out) == (124, 3, {"too fast": 1, "too slow": 3})
