from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.db.models import QuerySet

from foveal.datasets.models import Dataset, Image
from foveal.evaluation import truth
from foveal.evaluation.declarations import Preset
from foveal.evaluation.kind import Files, Outcome, Query, RunKind
from foveal.evaluation.kinds.reconstruct import charts, model_needs, regions
from foveal.evaluation.kinds.reconstruct.measures import METRICS
from foveal.evaluation.kinds.reconstruct.methods import CUES, METHODS, PATCH_METHODS, SELECTORS
from foveal.evaluation.kinds.reconstruct.parameters import BUDGET, DECODER, DIFFUSION, OF_DIFFUSION, SCORES, SEED
from foveal.evaluation.kinds.reconstruct.report import Report
from foveal.evaluation.kinds.reconstruct.scoring import score_image
from foveal.evaluation.kinds.reconstruct.study import study
from foveal.evaluation.kinds.reconstruct.tables import SHEETS
from foveal.evaluation.leaderboard import leaderboard
from foveal.evaluation.models import Configuration, Result, Run, RunImage
from foveal.evaluation.neural import with_models
from foveal.evaluation.stages import FreezeTruth, ScoreImages, Summarise
from foveal.platform.exports import as_table, register_export
from foveal.vision.codec.plain import CODECS
from foveal.vision.patches import RANDOM_SELECTORS
from foveal.workers.stages import Stage

SECONDS_PER_CONFIGURATION = 900  # Diffusion on a CPU takes minutes.


class Reconstruct(RunKind):
    name = "reconstruct"
    title = "Reconstruction"
    description = "Send a region of interest and little else, rebuild the image, and measure fidelity against bytes."
    needs = ("objects",)
    parameters = (regions.ROI, truth.OBJECTS, DECODER, SCORES, BUDGET, SEED)
    methods = METHODS
    metrics = METRICS
    leaderboard = ("pf", "sf", "psnr", "ssim", "roi_psnr", "bytes")
    presets = (
        Preset("thesis", "The thesis's study, with five seeds", tuple(METHODS), {"seed": [42, 43, 44, 45, 46]}),
        Preset(
            "rates", "Rate–fidelity curves", ("fps+edge", "layered", *CODECS), {"budget": [0.05, 0.1, 0.15, 0.25, 0.4]}
        ),
    )
    urls = "foveal.evaluation.kinds.reconstruct.urls"
    method_grid = tuple((selector, text, [f"{selector}+{cue}" for cue in CUES]) for selector, text in SELECTORS.items())
    cues = CUES

    def check(self, dataset: Dataset, methods: Sequence[str], parameters: Mapping[str, Any], files: Files) -> None:
        model_needs.check_models(methods, parameters)

    def narrow(self, images: QuerySet[Image], parameters: Mapping[str, Any]) -> QuerySet[Image]:
        return regions.with_regions(images, parameters)

    def configurations(self, methods: Sequence[str], parameters: Mapping[str, Any]) -> list[Configuration]:
        """AVIF joins a run that has no plain codec, since fidelity without that yardstick misleads."""
        return super().configurations(methods if set(methods) & set(CODECS) else [*methods, "avif"], parameters)

    def parameters_of(self, method: str, parameters: Mapping[str, Any]) -> list[str]:
        unused = set() if method.partition("+")[0] in RANDOM_SELECTORS else {"seed"}
        if method not in PATCH_METHODS:
            unused.add("decoder")
        if parameters["decoder"] != DIFFUSION:
            unused |= {parameter.name for parameter in OF_DIFFUSION}
        return [name for name in super().parameters_of(method, parameters) if name not in unused]

    def pin(self, run: Run) -> None:
        regions.pin_regions(run)
        model_needs.pin_models(run)

    def ground_truth(self, run: Run, image_ids: Sequence[int]) -> Mapping[int, Any]:
        masks, captions = (
            regions.regions(run, image_ids),
            Image.objects.filter(pk__in=image_ids).values_list("pk", "captions"),
        )
        return {pk: {"roi": masks.get(pk, ""), "caption": next(iter(texts), "")} for pk, texts in captions}

    def stages(self, run: Run) -> Sequence[Stage[Any]]:
        scoring = ScoreImages(run, self)
        scoring.chunk_size, scoring.seconds_allowed = 1, SECONDS_PER_CONFIGURATION * run.configurations.count()
        return [
            FreezeTruth(run, self),
            model_needs.TryScoringModels(run),
            *with_models(run, model_needs.roles_in_use(run), scoring),
            Summarise(run, self),
        ]

    def score(self, run: Run, entry: RunImage, configurations: Sequence[Configuration]) -> Iterable[Outcome]:
        return score_image(run, entry, configurations)

    def extend_summary(self, run: Run, summary: Mapping[str, Any]) -> Mapping[str, Any]:
        return {"study": study(run), "notes": model_needs.notes(run), "report": {"missing": run.pinned["missing"]}}

    def dashboard(self, run: Run, query: Query) -> Mapping[str, Any]:
        report = Report(run, query)
        board, labels = leaderboard(run, self, self.leaderboard), {each.label for each in report.shown.values()}
        return {
            "report": report,
            "board": replace(board, rows=[row for row in board.rows if row.label in labels]),
            "sheets": {name: build(report) for name, build in SHEETS.items()},
            "rate_curves": [charts.rate_curve(report, key) for key in (report.metric.key, "roi_psnr")],
            "boxes": charts.boxes(report),
            "heatmaps": charts.heatmaps(report, "overall"),
            "selector_heatmaps": charts.heatmaps(report, "within"),
            "profiles": charts.profiles(report),
            "scatters": list(filter(None, (charts.geometry_scatter(report, key) for key in ("overlap", "mcd")))),
            "transfer_bars": charts.transfer_bars(report),
        }

    def image_view(self, entry: RunImage, result: Result, query: Query) -> Mapping[str, Any]:
        half = result.detail.get("side", 0) // 2
        return {
            "corners": [(x - half, y - half) for y, x in result.detail.get("centres", ())],
            "extension": result.detail["bitstream"].rpartition(".")[2],
            "figures": [(metric, result.values[key]) for key, metric in METRICS.items() if key in result.values],
        }


KIND = Reconstruct()


def _register(name: str, title: str, sheet: str) -> None:
    formats = as_table(lambda run: SHEETS[sheet](Report(run, {})).table())
    register_export(Run, name, title, formats, lambda run: "study" in run.summary)


_register("rates", "Rate and fidelity", "rates")
_register("standings", "Ranks of the patch methods", "ranks")
