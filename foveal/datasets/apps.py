from django.apps import AppConfig
from django.db.models.signals import pre_migrate


class DatasetsConfig(AppConfig):
    name = "foveal.datasets"

    def ready(self) -> None:
        from foveal.datasets import exports  # noqa: F401
        from foveal.datasets.archive import own_parts  # noqa: F401
        from foveal.datasets.importing import handlers, stages  # noqa: F401
        from foveal.platform.deletion import shrink_on_deletion

        pre_migrate.connect(shrink_on_deletion, sender=self)
