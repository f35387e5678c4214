"""The database's tables as some set of migrations left them, which need not be the latest."""

from collections.abc import Iterable

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

from foveal.platform.errors import FovealError


class Schema:
    def __init__(self, migrations: Iterable[Iterable[str]]) -> None:
        self.migrations = sorted((app, name) for app, name in migrations)
        loader = MigrationLoader(None)
        if unknown := set(self.migrations) - loader.graph.nodes.keys():
            raise FovealError(
                f"This data was written by a newer Foveal (it has the migration {'.'.join(min(unknown))}). "
                "Upgrade this one first."
            )
        # Django takes a target that another one has already passed as a request to go back to it.
        passed = {parent.key for key in self.migrations for parent in loader.graph.node_map[key].parents}
        self._targets = [key for key in self.migrations if key not in passed]
        models = loader.project_state(self._targets).apps.get_models(include_auto_created=True)
        self.tables: dict[str, type[Model]] = {model._meta.db_table: model for model in models}

    @classmethod
    def of_database(cls) -> "Schema":
        return cls(MigrationRecorder(connection).applied_migrations())

    def create(self) -> None:
        MigrationExecutor(connection).migrate(self._targets)

    def drop(self) -> None:
        with connection.schema_editor() as editor:
            for table in [*self.tables, MigrationRecorder.Migration._meta.db_table] if self.migrations else []:
                editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
