import pytest
from click.testing import CliRunner

from foveal.annotations.ranks.commands import task as command
from foveal.annotations.ranks.forms import NewTaskForm
from foveal.annotations.ranks.models import GroundTruth, Task
from foveal.datasets.deletion import delete_dataset
from foveal.datasets.objects import change_objects
from foveal.datasets.selection import create_subset
from tests.ranks.desk import Desk, frozen, post, ranks


def test_the_form_creates_a_task_from_a_template_and_annotators_find_it(outlined, researcher, member):
    annotator, subset = member("annotator"), create_subset(dataset=outlined, name="two", sample=2)
    url = f"/datasets/{outlined.pk}/tasks/new/?template=face"
    form = researcher.get(url).context["form"]
    assert isinstance(form, NewTaskForm)
    researcher.post(url, form.initial | {"name": "<b>Faces</b>", "subset": subset.pk, "rank_4": "Only the face."})
    task = Task.objects.get()
    assert (task.entries.count(), task.per_image, task.rank_descriptions[4]) == (2, 1, "Only the face.")
    assert "&lt;b&gt;Faces" in annotator.get("/projects/lab/").text
    assert "recognising the people" in annotator.get(f"/tasks/{task.pk}/annotate/").text
    for path in ("/projects/lab/tasks/", f"/datasets/{outlined.pk}/tasks/", f"/tasks/{task.pk}/settings/"):
        assert "&lt;b&gt;Faces" in researcher.get(path).text


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"per_image": 2}, "but the task has 1"),
        ({"annotators": ["stranger"]}, "stranger is not a member"),
        ({"objects": "faces"}, "It has: boxes"),
        ({"objects": "", "can_edit_objects": False}, "None of these images has objects"),
        ({"name": "taken"}, "already has a task"),
    ],
)
def test_a_task_that_cannot_work_is_refused(outlined, researcher, member, body, cause):
    member(None)
    usual = {"dataset": outlined.pk, "annotators": ["researcher"], "per_image": 1}
    assert post(researcher, "tasks", **usual, name="taken").json()["images"] == 5
    assert cause in post(researcher, "tasks", **usual | body).json()["detail"]


def test_images_without_objects_are_kept_only_where_annotators_can_draw(outlined, researcher):
    object_set = outlined.object_sets.get()
    change_objects(object_set=object_set, remove=[each.pk for each in object_set.members.filter(image__path="photo0")])
    usual = {"dataset": outlined.pk, "annotators": ["researcher"], "per_image": 1}
    assert post(researcher, "tasks", **usual, name="fixed", can_edit_objects=False).json()["images"] == 4
    drawn = post(researcher, "tasks", **usual, name="drawn").json()
    assert (drawn["images"], Desk(researcher, drawn["id"]).answer({})["state"]) == (5, "done")


def test_the_command_line_creates_reports_and_freezes(outlined, member):
    def run(*arguments):
        where = ["Mine", "--dataset", "sample", "--project", "lab"]
        return CliRunner().invoke(command, [*arguments, *where], catch_exceptions=False).output

    clients = [member("annotator", name) for name in ("one", "two")]
    assert run("create", "--annotator", "one", "--annotator", "two") == "Mine has 5 images.\n"
    for client in clients:
        Desk(client, Task.objects.get().pk).answer(ranks())
    assert run("status").splitlines()[:2] == ["1 of 5 images are complete, and 0 to settle.", "α 1.000 over 3 units"]
    assert run("freeze", "--as", "v1", "--json") == '{"ground_truth": "v1", "images": 1}\n'


def test_deleting_a_dataset_takes_its_tasks_with_it(start_task, researcher):
    task, desk = start_task(1)
    desk.answer()
    frozen(researcher, task)
    delete_dataset(task.dataset)
    assert not Task.objects.exists()
    assert not GroundTruth.objects.exists()
