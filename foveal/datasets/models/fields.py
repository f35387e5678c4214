from typing import Any

from django.db import models
from django.db.models import lookups
from django.db.models.functions import Collate


class PathField(models.TextField):
    """Sorts by code point in every database, since limits, folds and intervals follow the order of paths."""

    def db_parameters(self, connection: Any) -> Any:
        return super().db_parameters(connection) | {"collation": "C" if connection.vendor == "postgresql" else None}


class _WithEveryAlphabet(lookups.Lookup):
    """The collation C knows the cases of ASCII alone."""

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return type(self)(Collate(self.lhs, "default"), self.rhs).as_sql(compiler, connection)


@PathField.register_lookup
class _Contains(_WithEveryAlphabet, lookups.IContains):
    pass


@PathField.register_lookup
class _StartsWith(_WithEveryAlphabet, lookups.IStartsWith):
    pass
