from django.apps import AppConfig


class EvaluationConfig(AppConfig):
    name = "foveal.evaluation"

    def ready(self) -> None:
        from foveal.evaluation import exports, launching  # noqa: F401
