import base64
import io
import logging
import socket
import time

import PIL.Image
import pytest
from django.urls import reverse

from foveal.platform.errors import FovealError
from foveal.platform.exports import export_stream, exports_of
from foveal.vision import chat
from foveal.vision.chat import AnswerError, Chat, RefusalError
from foveal.vision.language_ranks import ask_rankings, ranking_prompt
from foveal.vision.models import ModelError
from foveal.workers.jobs import retry_job
from tests.roi_rank.chat_stand_in import HANG, completion, facts_of, running_stand_in
from tests.roi_rank.scenes import details, ranks_of

KEY = "made-up-key-0123456789"
LABELS = ["bench", "person", "traffic_light"]
USUAL = {
    "generic": {"bench": 4, "person": 1, "traffic_light": 1},
    "face": {"bench": 1, "person": 1, "traffic_light": 4},
}
ECHO = {"error": {"message": f"Something is wrong with {KEY}."}}


@pytest.fixture
def service(monkeypatch):
    with running_stand_in() as server:
        for name, value in {"URL": server.url, "KEY": KEY, "MODEL": "stand-in", "TIMEOUT": "20"}.items():
            monkeypatch.setenv(f"FOVEAL_LLM_{name}", value)
        monkeypatch.setattr(chat, "BACKOFF_SECONDS", 0)
        yield server


def ask(service, *replies):
    service.scripts["one"] = list(replies)
    prompt = ranking_prompt(image_id="one", caption="", all_labels=LABELS, detected=LABELS)
    return ask_rankings(Chat.configured(), prompt, b"", LABELS)


@pytest.mark.parametrize(
    "mishaps",
    [
        [(429, {}, {})] * 5,
        [(503, {}, "<html>Busy</html>"), (500, {}, {})],
        [completion("I think the bench matters.")],
        [completion('{"generic": {"bench": 4', "length")],
        [completion({"generic": {"bench": "high"}, "face": {}})],
        [completion({"generic": {"bench": 7}, "face": {}})],
        [completion({"generic": ["bench"], "face": None})],
        [completion({"generic": {"bench": 4}})],
        [completion(None)],
    ],
)
def test_a_passing_mishap_is_retried(service, mishaps):
    assert ask(service, *mishaps) == USUAL
    assert len(service.requests) == len(mishaps) + 1


def test_retry_after_is_waited_for(service):
    started = time.monotonic()
    assert ask(service, (429, {"Retry-After": 1}, {})) == USUAL
    assert time.monotonic() - started >= 1


def test_fences_spellings_extra_and_missing_labels_are_put_right(service):
    text = '{"generic": {"Traffic Light": 3, "bench": 2.0, "dragon": 4}, "face": {"bench": 0, "person": "4"}}'
    assert ask(service, completion(f"```json\n{text}\n```")) == {
        "generic": {"bench": 2, "person": 1, "traffic_light": 4},
        "face": {"bench": 0, "person": 4, "traffic_light": 1},
    }


@pytest.mark.parametrize(
    ("replies", "error", "cause"),
    [
        ([completion("No."), completion("{}")], AnswerError, "twice"),
        ([(200, {}, "<html>Sign in</html>")], AnswerError, "form of a chat completion"),
        ([(200, {}, {"choices": []})], AnswerError, "form of a chat completion"),
        ([(400, {}, ECHO)], AnswerError, r"HTTP 400.*wrong with \[key\]"),
        ([(500, {}, ECHO)] * 6, AnswerError, "HTTP 500"),
        ([completion(None, refusal=f"Not with {KEY}.")], RefusalError, "Not with"),
        ([(200, {}, {"choices": [{"finish_reason": "content_filter"}]})], RefusalError, "content filter"),
        ([(401, {}, ECHO)], ModelError, "did not accept"),
        ([(400, {}, [{"error": {"message": "API key not valid."}}])], ModelError, "did not accept"),
        ([(404, {}, ECHO)], ModelError, "FOVEAL_LLM_MODEL"),
        ([(307, {"Location": "/elsewhere"}, {})], ModelError, "HTTP 307"),
        ([(429, {}, ECHO)] * 6, ModelError, "rate limit"),
    ],
)
def test_a_lasting_mishap_is_explained_without_the_key(service, replies, error, cause):
    with pytest.raises(error, match=cause) as raised:
        ask(service, *replies)
    assert KEY not in str(raised.value)
    assert len(service.requests) == len(replies)


def test_a_silent_service_times_out(service, monkeypatch):
    monkeypatch.setenv("FOVEAL_LLM_TIMEOUT", "0.2")
    with pytest.raises(AnswerError, match=r"timed out after 0\.2 s"):
        ask(service, HANG, HANG)


def test_an_address_that_takes_no_connection_stops_all_questions(service, monkeypatch):
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        monkeypatch.setenv("FOVEAL_LLM_URL", f"http://127.0.0.1:{held.getsockname()[1]}")
        with pytest.raises(ModelError, match="cannot be reached"):
            ask(service)


def test_it_is_off_until_configured(researcher, scenes, rank, monkeypatch):
    monkeypatch.delenv("FOVEAL_LLM_URL", raising=False)
    assert "off until the operator" in researcher.get(reverse("launch", args=[scenes.pk, "roi-rank"])).text
    with pytest.raises(FovealError, match="off until the operator"):
        rank("llm-face")


def test_the_form_says_where_images_go_and_does_not_tick_it(researcher, scenes, service):
    page = researcher.get(reverse("launch", args=[scenes.pk, "roi-rank"]))
    assert f"images will leave this server: each goes to stand-in at 127.0.0.1:{service.server_port}" in page.text
    assert not [name for name in page.context["form"].fields["methods"].initial if name.startswith("llm")]
    assert KEY not in page.text


def test_one_cached_call_per_image_serves_both_methods(scenes, service, rank):
    scenes.images.filter(path="photo0").update(captions=["A quiet street."])
    run = rank("llm-generic", "llm-face")
    assert {name: ranks_of(run, f"llm-{name}")["photo0"] for name in USUAL} == USUAL
    assert len(service.requests) == 5
    first = service.requests[0]
    assert (first["path"], first["authorization"], first["model"]) == (
        "/v1/chat/completions",
        f"Bearer {KEY}",
        "stand-in",
    )
    assert facts_of(first) == {
        "image_id": "photo0",
        "caption": "A quiet street.",
        "all_labels": ["bench", "cup", "dog", "kite", "person", "sofa", "spoon", "table", "traffic_light"],
        "detected_labels": LABELS,
    }
    sent = base64.b64decode(first["messages"][0]["content"][1]["image_url"]["url"].partition(",")[2])
    assert PIL.Image.open(io.BytesIO(sent)).size == (160, 120)
    assert ranks_of(rank("llm-face"), "llm-face") == ranks_of(run, "llm-face")
    assert len(service.requests) == 5


def test_a_misbehaving_service_costs_only_its_own_results_and_never_shows_the_key(
    researcher, scenes, truth, service, rank, work, caplog
):
    caplog.set_level(logging.DEBUG)
    service.scripts |= {"photo0": [completion(None, refusal=f"No, {KEY}.")], "photo1": [(400, {}, ECHO)]}
    run = rank("llm-face", "area")
    assert [details(run, "llm-face")[name]["note"] for name in ("photo0", "photo1")] == ["Refused", "Failed"]
    assert [run.summary["estimates"][label]["macro_f1"]["undefined"] for label in ("llm-face", "area")] == [
        3,
        1,
    ]
    paths = [f"/runs/{run.pk}/", f"/api/runs/{run.pk}"]
    paths += [f"/runs/{run.pk}/images/{image.pk}/" for image in scenes.images.all()]
    shown = "".join(researcher.get(path).text for path in paths) + caplog.text
    for export in exports_of(run):
        shown += "".join(str(b"".join(export_stream(run, export.name, each))) for each in export.formats)
    assert "No, [key]." in shown
    assert "wrong with [key]" in shown
    assert KEY not in shown

    service.requests.clear()
    retry_job(run.job)
    work()
    assert ranks_of(run, "llm-face")["photo1"] == {"dog": 1, "sofa": 4}
    assert len(service.requests) == 1
    assert "Failed: 1" not in researcher.get(paths[0]).text


def test_a_wrong_key_stops_the_run_at_the_first_image(service, rank):
    service.scripts["photo0"] = [(401, {}, ECHO)]
    run = rank("llm-generic")
    assert (run.job.state, len(service.requests)) == ("failed", 1)
    assert "did not accept FOVEAL_LLM_KEY" in run.job.error
