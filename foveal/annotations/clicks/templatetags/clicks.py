from django import template

from foveal.annotations.clicks.queries import Tally, points_of, tally, tally_sources, valid_clicks
from foveal.datasets.models import Dataset, Image

register = template.Library()


@register.simple_tag
def click_tally(subject: Dataset | Image) -> Tally:
    return tally(subject.clicks.all()) if isinstance(subject, Image) else tally_sources(subject.click_sources.all())


@register.simple_tag
def click_dots(image: Image) -> str:
    """An SVG path that draws each valid click as a dot when its line caps are round."""
    return "".join(f"M{x:.1f} {y:.1f}h0" for x, y in points_of(valid_clicks().filter(image=image)))
