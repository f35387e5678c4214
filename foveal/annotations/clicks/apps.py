from django.apps import AppConfig


class ClicksConfig(AppConfig):
    name = "foveal.annotations.clicks"

    def ready(self) -> None:
        from foveal.annotations.clicks import archive, exports, importing, queries  # noqa: F401
