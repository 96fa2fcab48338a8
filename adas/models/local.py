"""The embedded model: downloaded once, quantised as it loads, and run in this process."""

import json
import logging
import os
import re
import threading
from collections import deque
from functools import lru_cache
from pathlib import Path
from typing import Any

from adas.errors import InputError, PromptTooLong, ServiceError
from adas.models.grammar import Json, grammar, unfence

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
FILES = ["model*.safetensors*", "config.json", "generation_config.json", "tokenizer*", "*.jinja"]
CACHED_PROMPTS = 4  # Each holds about 0.2 MB for each token.


class LocalModel:
    """Answers OpenAI chat requests, one at a time. Nothing loads before the first."""

    def __init__(self, name: str) -> None:
        self._source = name.partition(":")[2] or DEFAULT_MODEL
        self._lock = threading.Lock()
        self._runner: Any = None
        self._recent: deque[list[Json]] = deque(maxlen=CACHED_PROMPTS)

    def complete(self, body: Json, timeout: float = 0) -> Json:
        """Answer one request. `timeout` is ignored, as the engine can't be interrupted."""
        engine = _engine()
        cap = body.get("max_tokens") or 512
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        with self._lock:
            request = engine.ChatCompletionRequest(
                model="default",
                messages=self._unrepeated(body["messages"]),
                max_tokens=cap,
                temperature=body.get("temperature", 0.5),
                top_k=20,  # A small model's unlikely tokens are mostly mistakes.
                grammar=grammar(schema, cap) if schema else None,
                grammar_type="lark" if schema else None,
            )
            try:
                if self._runner is None:
                    self._runner = self._load(engine)
                reply = self._runner.send_chat_completion_request(request)
            except (ValueError, RuntimeError) as error:
                cause = str(error).partition("\n")[0].rstrip(".")  # The rest is a Rust backtrace.
                if "sequence length is greater" in cause:
                    raise PromptTooLong(
                        f"The prompt is over the context of {self._source}. "
                        "Shorten the task, or choose another --model."
                    ) from error
                raise ServiceError(
                    f"The local model {self._source} failed: {cause}. Try another --model."
                ) from error
        choice, usage = reply.choices[0], reply.usage
        text = choice.message.content or ""
        message = {"role": "assistant", "content": unfence(text) if schema else text}
        return {
            "choices": [{"message": message, "finish_reason": choice.finish_reason}],
            "usage": {
                "prompt_tokens": usage.prompt_tokens,
                "completion_tokens": usage.completion_tokens,
            },
        }

    def _unrepeated(self, messages: list[Json]) -> list[Json]:
        """The engine's cache serves a shared prefix but misses an exact repeat, so vary the end."""
        while messages in self._recent:
            messages = [*messages[:-1], messages[-1] | {"content": messages[-1]["content"] + "\n"}]
        self._recent.append(messages)
        return messages

    def _load(self, engine: Any) -> Any:
        folder = find_model(self._source)
        logging.getLogger("adas").info("Loading %s; this takes about a minute.", self._source)
        width = json.loads((folder / "config.json").read_bytes()).get("hidden_size", 0)
        return engine.Runner(
            engine.Which.Plain(model_id=str(folder)),
            # Q4K packs 256 weights to a block. On other widths it is five times slower than Q8_0.
            in_situ_quant="Q8_0" if width % 256 else "Q4K",
            prefix_cache_n=CACHED_PROMPTS,
            token_source="none",
        )


@lru_cache(maxsize=3)  # one for each role
def shared_model(name: str) -> LocalModel:
    """Loading takes a minute, so a script that searches and then evaluates keeps the model."""
    return LocalModel(name)


def _engine() -> Any:
    os.environ.setdefault("RUST_LOG", "off")  # The engine logs to stdout.
    try:
        import huggingface_hub  # noqa: F401
        import mistralrs
    except ImportError as error:
        raise InputError(
            "The local model needs the 'local' extra. Run `poetry install --extras local`, "
            "or choose another --model."
        ) from error
    return mistralrs


def find_model(source: str) -> Path:
    """The folder that holds a model, after a download if it is not on this machine."""
    folder = Path(source).expanduser()
    if not folder.exists() and re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", source):
        folder = _download(source)
    if not _holds_model(folder):
        raise InputError(
            f"{source} is not a model with config.json, tokenizer.json and safetensors weights. "
            f"Give such a folder, or a Hugging Face name as in local:{DEFAULT_MODEL}."
        )
    return folder


def _holds_model(folder: Path) -> bool:
    needed = ["config.json", "tokenizer.json", "*.safetensors"]
    return all(any(folder.glob(pattern)) for pattern in needed)


def _download(name: str) -> Path:
    from huggingface_hub import errors, snapshot_download
    from huggingface_hub.utils.tqdm import disable_progress_bars

    try:
        folder = Path(snapshot_download(name, allow_patterns=FILES, local_files_only=True))
        if _holds_model(folder):  # An interrupted download leaves only the small files.
            return folder
    except (OSError, ValueError):
        pass
    try:
        with disable_progress_bars():
            files = snapshot_download(name, allow_patterns=FILES, dry_run=True)
        size = sum(file.file_size or 0 for file in files if file.will_download)
        logging.getLogger("adas").info("Downloading %s (%.1f GB), once.", name, size / 1e9)
        return Path(snapshot_download(name, allow_patterns=FILES))
    except Exception as error:  # The hub lets its HTTP library's own errors through.
        cause = error.__cause__ if isinstance(error, errors.DryRunError) else error
        status = getattr(getattr(cause, "response", None), "status_code", None)
        if status in (401, 403, 404) or isinstance(error, errors.HFValidationError):
            raise InputError(
                f"{name} is neither a folder nor a model that Hugging Face will serve. "
                "Check the name, or set HF_TOKEN if the model is gated."
            ) from error
        raise ServiceError(
            f"Could not download {name} ({type(cause or error).__name__}). "
            "Check the network and the free disk space, then run the command again."
        ) from error
