from importlib import import_module

from django.apps import AppConfig


class EvaluationConfig(AppConfig):
    name = "foveal.evaluation"

    def ready(self) -> None:
        for module in ("exports", "launching", "bundles.exports"):
            import_module(f"{self.name}.{module}")
