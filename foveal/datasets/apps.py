from django.apps import AppConfig


class DatasetsConfig(AppConfig):
    name = "foveal.datasets"

    def ready(self) -> None:
        from foveal.datasets import exports  # noqa: F401
        from foveal.datasets.archive import own_parts  # noqa: F401
        from foveal.datasets.importing import handlers, stages  # noqa: F401
