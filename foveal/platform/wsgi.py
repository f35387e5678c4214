from django.core.handlers.wsgi import WSGIHandler
from django.urls import reverse

from foveal.platform.bootstrap import load_django

load_django()
application = WSGIHandler()
reverse("home")  # Imports every view now, so that no request pays for it.
