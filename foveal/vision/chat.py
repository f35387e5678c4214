"""One client for every OpenAI-compatible vision-language model, such as Gemini, vLLM or Ollama."""

import base64
import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from foveal.vision.models import ModelError

if TYPE_CHECKING:
    from requests import Response

NOT_CONFIGURED = "The language model is off until the operator sets FOVEAL_LLM_URL for the site and its workers."
# Five retries then wait a minute in all, which is the window of most rate limits.
BACKOFF_SECONDS = 2.0


class AnswerError(Exception):
    """This question got no usable answer, but another may. What stops all questions is a ModelError."""


class RefusalError(AnswerError):
    pass


@dataclass(frozen=True)
class Chat:
    url: str
    model: str
    key: str = field(default="", repr=False)
    timeout: float = 60

    @classmethod
    def configured(cls) -> "Chat | None":
        url, model, key, timeout = (
            os.environ.get(f"FOVEAL_LLM_{name}", "").strip() for name in ("URL", "MODEL", "KEY", "TIMEOUT")
        )
        if not url:
            return None
        if not url.startswith(("http://", "https://")) or set(url) & set("?@"):
            raise ModelError("FOVEAL_LLM_URL must start with http:// or https://, and hold no query or password.")
        if not (key.isascii() and key.isprintable()):
            raise ModelError("FOVEAL_LLM_KEY has a character that no key has. Copy it again.")
        if timeout and not (timeout.replace(".", "", 1).isdecimal() and 0 < float(timeout) <= 600):
            raise ModelError("FOVEAL_LLM_TIMEOUT must be a number of seconds, above 0 and at most 600.")
        base = url.rstrip("/").removesuffix("/chat/completions")
        return cls(base, model or "gemini-2.5-flash", key, float(timeout or 60))

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    def __str__(self) -> str:
        return f"{self.model} at {self.host}"

    def ask(self, prompt: str, jpeg: bytes) -> str:
        """The text of the answer, which is asked to be a JSON object."""
        picture = {"url": f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"}
        content = [{"type": "text", "text": prompt}, {"type": "image_url", "image_url": picture}]
        response = self._post(
            {
                "model": self.model,
                "messages": [{"role": "user", "content": content}],
                "response_format": {"type": "json_object"},
                "temperature": 0,
            }
        )
        if response.status_code != 200:
            raise self._explain(response)
        try:
            choice = response.json()["choices"][0]
            message = choice.get("message") or {}
            if message.get("refusal") or "content_filter" in str(choice.get("finish_reason")):
                raise RefusalError(self._quotable(message.get("refusal") or "Its content filter stopped the answer."))
            return str(message.get("content") or "")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise AnswerError(f"{self} did not answer in the form of a chat completion.") from None

    def _post(self, body: dict[str, Any]) -> "Response":
        import requests
        from urllib3.exceptions import ConnectTimeoutError, ProxyError, SSLError
        from urllib3.util import Retry

        retry = Retry(
            total=5,
            connect=2,
            read=1,
            other=0,
            allowed_methods=None,
            status_forcelist=(408, 429, 500, 502, 503, 504),
            raise_on_status=False,
            backoff_factor=BACKOFF_SECONDS,
            retry_after_max=120,
        )
        with requests.Session() as session:
            session.mount(f"{urlsplit(self.url).scheme}://", requests.adapters.HTTPAdapter(max_retries=retry))
            headers = {"Authorization": f"Bearer {self.key}"} if self.key else {}
            try:
                # A redirect would send the image somewhere that the launch form did not name.
                return session.post(
                    f"{self.url}/chat/completions",
                    json=body,
                    headers=headers,
                    timeout=self.timeout,
                    allow_redirects=False,
                )
            except (requests.RequestException, ValueError) as error:
                reason = getattr(error.args[0], "reason", None) if error.args else None
                if isinstance(reason, ConnectTimeoutError | ProxyError | SSLError) or isinstance(error, ValueError):
                    raise ModelError(f"The language model {self} cannot be reached. Check FOVEAL_LLM_URL.") from None
                raise AnswerError(f"{self} timed out after {self.timeout:g} s, or dropped the connection.") from None

    def _explain(self, response: "Response") -> Exception:
        status = response.status_code
        # Gemini answers a wrong key with 400. These bodies are never quoted, since they may hold part of the key.
        if status in (401, 403) or (status == 400 and "api key" in response.text.lower()):
            return ModelError(f"The language model {self} did not accept FOVEAL_LLM_KEY (HTTP {status}).")
        if status == 429:
            return ModelError(f"The language model {self} is still over its rate limit or quota. Retry later.")
        if status < 400 or status in (404, 405):
            return ModelError(f"{self} answered HTTP {status}. Check FOVEAL_LLM_URL and FOVEAL_LLM_MODEL.")
        return AnswerError(f"{self} answered HTTP {status}: {self._quotable(response.text)}")

    def _quotable(self, text: object) -> str:
        return " ".join((str(text).replace(self.key, "[key]") if self.key else str(text)).split())[:300]
