from foveal.evaluation.bundles.paragraph import methods_text
from foveal.evaluation.bundles.report import report_html
from foveal.evaluation.bundles.writing import bundle_zip
from foveal.evaluation.models import Run
from foveal.platform.exports import register_export


def _is_finished(run: Run) -> bool:
    return bool(run.summary)


register_export(Run, "report", "Report in one file", {"html": lambda run: [report_html(run).encode()]}, _is_finished)
register_export(Run, "methods", "Methods paragraph", {"txt": lambda run: [methods_text(run).encode()]}, _is_finished)
register_export(Run, "bundle", "Bundle, to repeat it", {"zip": bundle_zip}, _is_finished)
