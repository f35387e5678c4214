from django.urls import path

from foveal.annotations.clicks.views import participants

urlpatterns = [
    path("s/<slug:key>/<slug:token>/answer", participants.answer),
    path("s/<slug:key>/<slug:token>/image/<int:position>", participants.picture),
    path("s/<slug:key>/<slug:token>/separator/<int:position>", participants.picture, {"is_separator": True}),
    path("s/<slug:key>/<slug:token>/withdraw", participants.withdraw),
    path("s/<slug:key>/join", participants.join_study),
    path("s/<slug:key>/visit", participants.visit),
    path("s/<slug:key>/decline", participants.decline),
    path("s/<slug:key>", participants.take_part, name="take-part"),
]
