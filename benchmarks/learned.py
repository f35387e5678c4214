"""`learned`, cross-validated by group, beside SaRa, Itti's map and people on COTS's clicks and OSIE's fixations."""

from benchmarks._data import datasets_of
from benchmarks._support import cpu_seconds


def measure(quick: bool) -> dict[str, float]:
    with datasets_of("cots", "osie") as (cots, osie):
        return _figures(cots, None) | _figures(osie, 40 if quick else None)


def _figures(dataset, limit: int | None) -> dict[str, float]:
    from foveal.evaluation.forms import launch_arguments
    from foveal.evaluation.kinds import find_kind
    from foveal.evaluation.launching import run_and_wait
    from foveal.evaluation.maps.learning import FitReadouts

    methods = ["learned", "sara", "itti", "human"]
    run = run_and_wait(launch_arguments(kind=find_kind("saliency"), dataset=dataset, methods=methods, limit=limit))
    learned, sara, itti, human = (
        {key: each["value"] for key, each in run.summary["estimates"][method].items()} for method in methods
    )
    figures = {
        "images": run.summary["images"],
        "nss": learned["nss"],
        "itti_nss": itti["nss"],
        "human_nss": human["nss"],
        "nss_over_itti": learned["nss"] / itti["nss"],
        "top_cell": learned["top_cell"],
        "sara_top_cell": sara["top_cell"],
        "human_top_cell": human["top_cell"],
        "fit_cpu_seconds": cpu_seconds(FitReadouts(run).work)[0],
    }
    return {f"{dataset.name}_{key}": value for key, value in figures.items()}
