"""The rankers that ask a language model. One cached answer serves both."""

from functools import partial

import numpy as np

from foveal.datasets.files import content_name
from foveal.datasets.models import ObjectSet
from foveal.evaluation.kinds.roi_rank.candidates import Case
from foveal.evaluation.kinds.roi_rank.methods import METHODS, Detail, Parameters
from foveal.evaluation.models import Run
from foveal.platform.errors import FovealError
from foveal.platform.storage import read_file
from foveal.vision.chat import NOT_CONFIGURED, AnswerError, Chat, RefusalError
from foveal.vision.labels import exchange_label
from foveal.vision.language_ranks import ask_rankings, ranking_prompt
from foveal.vision.models import ModelError
from foveal.workers.cache import Arrays, CacheEntry

LANGUAGE_METHODS = {"llm-generic": "the image as a whole", "llm-face": "recognising faces"}


def required_chat() -> Chat:
    try:
        if chat := Chat.configured():
            return chat
    except ModelError as error:
        raise FovealError(str(error)) from None
    raise FovealError(NOT_CONFIGURED)


def launch_note() -> str:
    try:
        chat = required_chat()
    except FovealError as error:
        return f"llm-generic and llm-face cannot be used. {error}"
    return (
        f"If you choose llm-generic or llm-face, images will leave this server: each goes to {chat}, "
        "with its name, caption and labels."
    )


def pin_chat(run: Run) -> None:
    run.versions["language_model"] = str(required_chat())
    pin = run.pinned["objects"]
    labels = ObjectSet(pk=pin["set"]).at(pin["version"]).order_by().values_list("label", flat=True).distinct()
    run.pinned["labels"] = sorted(set(map(exchange_label, labels)))


def ranks_for(purpose: str, case: Case, parameters: Parameters) -> Detail:
    run, image, chat = case.entry.run, case.image, Chat.configured()
    # The researcher agreed to send images to this address and no other.
    if chat is None or str(chat) != run.versions["language_model"]:
        raise ModelError(f"This run asks {run.versions['language_model']}, but this worker has {chat or 'none'}.")
    detected = sorted({candidate["label"] for candidate in case.candidates})
    prompt = ranking_prompt(
        image_id=image.path.rpartition("/")[2],
        caption=next(iter(image.captions), ""),
        all_labels=run.pinned["labels"],
        detected=detected,
    )

    def ask() -> Arrays:
        # The display rendition, since the original may say where and when it was taken.
        jpeg = read_file(content_name(image.dataset.project_id, image.file_hash, "display"))
        try:
            rankings = ask_rankings(chat, prompt, jpeg, detected)
        except RefusalError as refusal:
            return {"refusal": np.array(str(refusal))}
        except AnswerError as error:
            raise FovealError(str(error)) from None
        return {name: np.array([ranks[label] for label in detected]) for name, ranks in rankings.items()}

    answer = CacheEntry.of(image.dataset.project_id, image.file_hash, "chat", chat.url, chat.model, prompt).get(ask)
    if "refusal" in answer:
        return {"note": "Refused", "why": f"The method is undefined on this image. {answer['refusal']}"}
    return {"ranks": dict(zip(detected, answer[purpose].tolist(), strict=True))}


for name, aim in LANGUAGE_METHODS.items():
    description = f"A language model's view of what matters for {aim}. Images leave this server."
    METHODS.declare(name, description, needs=("objects",), by_default=False)(
        partial(ranks_for, name.removeprefix("llm-"))
    )
