"""The arrangements of files that Foveal recognises, most particular first."""

from foveal.datasets.importing.layouts import cots, plain

LAYOUTS = {layout.name: layout for layout in (cots.LAYOUT, plain.LAYOUT)}
