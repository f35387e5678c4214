"""What recruiters put in the link, and where they want participants sent afterwards."""

from collections.abc import Mapping
from urllib.parse import quote

from foveal.annotations.clicks.models import Participation, Study
from foveal.platform.errors import FovealError

PROLIFIC_PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
PROLIFIC_FINISH = "https://app.prolific.com/submissions/complete?cc="
ID_PLACEHOLDERS = ("{id}", "XXXX")


def link_parameters(study: Study) -> dict[str, str]:
    """Names, and what to write for each when giving the link to the recruiter. The first holds the person's id."""
    match study.recruiter:
        case Study.Recruiter.PROLIFIC:
            return {name: "{{%" + name + "%}}" for name in PROLIFIC_PARAMETERS}
        case Study.Recruiter.SONA:
            return {"survey_code": "%SURVEY_CODE%"}
        case Study.Recruiter.OTHER:
            return {study.id_parameter: "ID"}
    return {}


def read_link(study: Study, given: Mapping[str, str]) -> dict[str, str]:
    expected = link_parameters(study)
    values = {name: given.get(name, "").strip()[:200] for name in expected}
    for name, placeholder in list(expected.items())[:1]:
        # A placeholder that the recruiter did not fill in would make everyone the same person.
        if values[name] in ("", placeholder) or "%" in values[name] or not values[name].isprintable():
            raise FovealError(
                f"This link lacks your {name}, so you could not be credited. Open it from your recruiter's site."
            )
    return {name: value for name, value in values.items() if value.isprintable()}


def check_recruitment(study: Study) -> None:
    if study.recruiter == Study.Recruiter.PROLIFIC:
        if not (study.completion_code and study.no_consent_code):
            raise FovealError("Prolific needs its codes for completion and for no consent.")
        if study.attention_checks and not study.failed_code:
            raise FovealError("With attention checks, Prolific also needs its code for a failed one.")
    if study.recruiter == Study.Recruiter.SONA and not any(mark in study.completion_url for mark in ID_PLACEHOLDERS):
        raise FovealError("SONA needs its client-side completion URL, which ends in survey_code=XXXX.")
    if study.recruiter == Study.Recruiter.OTHER and not study.id_parameter:
        raise FovealError("Name the link parameter in which the service gives each person's id.")


def ending(study: Study, participation: Participation) -> dict[str, str]:
    """The code to show and the address to go on to. Give these out only once every answer is stored."""
    if study.recruiter == Study.Recruiter.PROLIFIC:
        failed = participation.exclusion == Participation.Exclusion.FAILED_CHECK
        return _prolific(study.failed_code if failed else study.completion_code)
    if study.recruiter == Study.Recruiter.NONE or not study.completion_url:
        return {"code": participation.label}
    person = quote(next(iter(participation.recruitment.get(name, "") for name in link_parameters(study))), safe="")
    placeholder = next((mark for mark in ID_PLACEHOLDERS if mark in study.completion_url), "{id}")
    return {"code": participation.label, "url": person.join(study.completion_url.rsplit(placeholder, 1))}


def ending_without_consent(study: Study) -> dict[str, str]:
    return _prolific(study.no_consent_code) if study.recruiter == Study.Recruiter.PROLIFIC else {}


def _prolific(code: str) -> dict[str, str]:
    return {"code": code, "url": PROLIFIC_FINISH + quote(code, safe="")}
