"""All settings, read from the environment. docs/operators.md lists the variables."""

import os
import secrets
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock

from foveal import __version__


def _positive(name: str, default: float) -> float:
    text = os.environ.get(name) or str(default)
    if not text.replace(".", "", 1).isdecimal() or float(text) <= 0:
        raise ImproperlyConfigured(f"{name} must be a number above 0, not {text!r}.")
    return float(text)


def _url(name: str, *schemes: str) -> str:
    url = os.environ.get(name, "")
    if url and urlsplit(url).scheme not in schemes:
        raise ImproperlyConfigured(f"{name} must start with {' or '.join(f'{scheme}://' for scheme in schemes)}.")
    return url


def _choice(name: str, *choices: str) -> str:
    if (text := os.environ.get(name, "").lower() or choices[0]) not in choices:
        raise ImproperlyConfigured(f"{name} must be one of {', '.join(choices)}, not {text!r}.")
    return text


def _service_url(service: str, *schemes: str) -> str:
    url, file = _url(f"{service}_URL", *schemes), os.environ.get(f"{service}_PASSWORD_FILE")
    if not (url and file):
        return url
    try:
        password = quote(Path(file).read_text().strip(), safe="")
    except OSError as error:
        raise ImproperlyConfigured(f"{service}_PASSWORD_FILE ({file}) cannot be read: {error.strerror}.") from error
    parts = urlsplit(url)
    return parts._replace(netloc=f"{parts.username or ''}:{password}@{parts.netloc.rpartition('@')[2]}").geturl()


def _stored_secret(path: Path) -> str:
    with FileLock(path.with_suffix(".lock")):
        path.touch(mode=0o600)
        if not path.stat().st_size:
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


HOME = Path(os.environ.get("FOVEAL_HOME") or "~/.foveal").expanduser().resolve()
try:
    HOME.mkdir(mode=0o700, parents=True, exist_ok=True)
    SECRET_KEY = os.environ.get("FOVEAL_SECRET_KEY") or _stored_secret(HOME / "secret-key")
except OSError as error:
    raise ImproperlyConfigured(f"FOVEAL_HOME ({HOME}) cannot be written: {error.strerror}.") from error

DEBUG = False
PUBLIC_URL = _url("FOVEAL_URL", "http", "https").rstrip("/")
if urlsplit(PUBLIC_URL).path:
    raise ImproperlyConfigured("FOVEAL_URL cannot have a path. Give Foveal a host name or a port of its own.")
REDIS_URL = _service_url("REDIS", "redis", "rediss")
LEASE_SECONDS = _positive("FOVEAL_LEASE_SECONDS", 15)

DATABASES: dict[str, Any]
if _database_url := _service_url("DATABASE", "postgres", "postgresql"):
    DATABASES = {"default": dj_database_url.parse(_database_url, conn_max_age=None, conn_health_checks=True)}
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
else:
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": HOME / "foveal.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                # A deferred transaction that reads and then writes fails at once when another has written.
                "transaction_mode": "IMMEDIATE",
                "timeout": 120,
                "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
            },
            "TEST": {"NAME": HOME / "test.sqlite3"},
        }
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "foveal.platform",
    "foveal.workers",
    "foveal.datasets",
    "foveal.annotations.clicks",
    "foveal.annotations.ranks",
    "foveal.evaluation",
    "foveal.frontend",
]
MIDDLEWARE = [
    "foveal.workers.health.HealthMiddleware",
    "foveal.platform.logs.log_requests",
    "django.middleware.security.SecurityMiddleware",
    "foveal.platform.middleware.ContentPolicyMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "foveal.annotations.clicks.middleware.ParticipantMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "foveal.platform.middleware.TokenMiddleware",
    "foveal.platform.limits.UploadLimitMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "foveal.platform.middleware.ErrorMessageMiddleware",
]
ROOT_URLCONF = "foveal.platform.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "foveal.frontend.tags",
            ],
        },
    }
]
FORM_RENDERER = "foveal.platform.forms.Renderer"
USE_I18N = False
TIME_ZONE = "UTC"

AUTH_USER_MODEL = "platform.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"} for name in ("MinimumLength", "CommonPassword")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
# Cookies ignore ports, so Django's default names would collide with other sites on localhost.
SESSION_COOKIE_NAME = "foveal_session"
CSRF_COOKIE_NAME = "foveal_csrf"

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *os.environ.get("FOVEAL_HOSTS", "").replace(",", " ").split()]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
# These ask for HSTS on subdomains and in browsers' preload lists, which would bind hosts that are not Foveal's.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

MEDIA_ROOT = HOME / "files"
STORAGES: dict[str, Any] = {
    "default": {"BACKEND": "foveal.platform.storage.AtomicFileStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if _s3_url := _url("FOVEAL_S3_URL", "https", "http"):
    _s3 = {"access_key": os.environ.get("FOVEAL_S3_ACCESS_KEY"), "secret_key": os.environ.get("FOVEAL_S3_SECRET_KEY")}
    if not (all(_s3.values()) and urlsplit(_s3_url).path.strip("/")):
        raise ImproperlyConfigured(
            "FOVEAL_S3_URL must look like https://HOST/BUCKET, and needs FOVEAL_S3_ACCESS_KEY and FOVEAL_S3_SECRET_KEY."
        )
    _s3 |= {"url": _s3_url, "region": os.environ.get("FOVEAL_S3_REGION") or "us-east-1"}
    STORAGES["default"] = {"BACKEND": "foveal.platform.s3.S3Storage", "OPTIONS": _s3}
MAX_UPLOAD_GB = _positive("FOVEAL_MAX_UPLOAD_GB", 20)
DATA_UPLOAD_MAX_NUMBER_FILES = 1000
STATIC_URL = "/static/"
_plotly = find_spec("plotly")
STATICFILES_DIRS = [("plotly", Path(_plotly.origin).parent / "package_data")] if _plotly and _plotly.origin else []
WHITENOISE_USE_FINDERS = True

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "foveal.platform.authentication.BearerAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PARSER_CLASSES": [
        "foveal.platform.limits.JSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "foveal.platform.listing.Pages",
    "DEFAULT_SCHEMA_CLASS": "foveal.platform.schema.Schema",
    "EXCEPTION_HANDLER": "foveal.platform.api.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Foveal",
    "DESCRIPTION": "Create a token on your account page and send it as `Authorization: Bearer TOKEN`.",
    "VERSION": __version__,
    "SERVE_INCLUDE_SCHEMA": False,
    "COMPONENT_SPLIT_REQUEST": True,
    "ENUM_NAME_OVERRIDES": {"NewStudyStateEnum": ["open", "paused", "closed"]},
}

_log_level = _choice("FOVEAL_LOG_LEVEL", "warning", "info", "error").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"structured": {"()": "foveal.platform.logs.Formatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "structured", "level": _log_level}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django": {"handlers": [], "level": "ERROR"}, "foveal": {"level": _log_level}},
}
