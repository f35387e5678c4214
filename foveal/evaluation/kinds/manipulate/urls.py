from django.urls import path

from foveal.evaluation.kinds.manipulate import api, views

urlpatterns = [
    path("images/<int:pk>/layers/", views.layers_page, name="image-layers"),
    path("images/<int:pk>/layers.zip", views.layers_download, name="image-layers-download"),
    path("images/<int:pk>/what-if/", views.what_if_page, name="what-if"),
    path("images/<int:pk>/what-if.jpg", views.what_if_picture, name="what-if-picture"),
    path("images/<int:pk>/what-if/keep/", views.keep_what_if, name="what-if-keep"),
    path("api/images/<int:pk>/layers", api.DepthLayers.as_view(), name="api-image-layers"),
    path("api/images/<int:pk>/layers.zip", api.DepthLayerFiles.as_view(), name="api-image-layers-download"),
    path("api/images/<int:pk>/what-if", api.WhatIfRanks.as_view(), name="api-what-if"),
]
