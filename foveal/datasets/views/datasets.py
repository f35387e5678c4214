from django.contrib import messages
from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from foveal.datasets.deletion import delete_dataset, delete_subset
from foveal.datasets.forms import DatasetForm, SubsetForm
from foveal.datasets.models import Dataset, Image, Subset
from foveal.datasets.selection import create_subset, find_subset, images_of, with_label
from foveal.platform.access import Request, enter, fetch
from foveal.platform.errors import FovealError
from foveal.platform.forms import errors_shown_on, submitted
from foveal.platform.models import Project, Role
from foveal.platform.pages import page, paginate


def dataset_cards(project: Project) -> QuerySet[Dataset]:
    cover = Subquery(Image.objects.filter(dataset=OuterRef("pk")).order_by("path").values("pk")[:1])
    return project.datasets.annotate(image_count=Count("images"), cover=cover).order_by("name")


def dataset_list(request: Request, slug: str) -> HttpResponse:
    project = enter(request, slug)
    awaiting = project.imports.filter(confirmed=False, summary__isnull=False)
    return page(request, "datasets/list.html", datasets=dataset_cards(project), awaiting=awaiting)


def gallery(request: Request, pk: int) -> HttpResponse:
    dataset = fetch(request, Dataset, pk)
    subset, search = find_subset(dataset, request.GET.get("subset")), request.GET.get("search", "")
    images = images_of(dataset, subset).filter(path__icontains=search)
    if label := request.GET.get("label", ""):
        images = with_label(images, label)
    chosen = {"subset": subset, "search": search, "label": label}
    return page(request, "datasets/gallery.html", dataset=dataset, images=paginate(request, images), **chosen)


def subsets(request: Request, pk: int) -> HttpResponse:
    dataset = fetch(request, Dataset, pk)
    form = SubsetForm(**submitted(request))
    if form.is_valid():
        with errors_shown_on(form):
            create_subset(dataset=dataset, **form.cleaned_data)
            return redirect("subsets", pk)
    counted = dataset.subsets.annotate(image_count=Count("images")).order_by("name")
    return page(request, "datasets/subsets.html", dataset=dataset, subsets=counted, form=form)


@require_POST
def subset_delete(request: Request, pk: int) -> HttpResponse:
    delete_subset(subset := fetch(request, Subset, pk))
    messages.success(request, f"{subset} was deleted.")
    return redirect("subsets", subset.dataset_id)


def object_sets(request: Request, pk: int) -> HttpResponse:
    dataset = fetch(request, Dataset, pk)
    sets = []
    for each in dataset.object_sets.all():
        totals = each.current().aggregate(count=Count("pk"), images=Count("image", distinct=True))
        sets.append(
            (each, totals, each.current().values("label").annotate(count=Count("pk")).order_by("-count", "label"))
        )
    return page(request, "datasets/objects.html", dataset=dataset, sets=sets)


def dataset_settings(request: Request, pk: int) -> HttpResponse:
    dataset = fetch(request, Dataset, pk)
    form = DatasetForm(**submitted(request), instance=Dataset.objects.get(pk=pk))
    if form.is_valid():
        messages.success(request, "Saved.")
        return redirect(form.save())
    return page(request, "datasets/settings.html", dataset=dataset, form=form)


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    dataset = fetch(request, Dataset, pk, Role.OWNER)
    if request.POST.get("name") != dataset.name:
        raise FovealError("Type the dataset's name to delete it.")
    delete_dataset(dataset)
    messages.success(request, f"{dataset} was deleted.")
    return redirect("datasets", dataset.project.slug)
