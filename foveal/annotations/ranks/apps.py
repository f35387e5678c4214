from django.apps import AppConfig


class RanksConfig(AppConfig):
    name = "foveal.annotations.ranks"

    def ready(self) -> None:
        from foveal.annotations.ranks import archive, exports, importing, task_exports  # noqa: F401
