"""The parts of a chat completion that we use, from servers that each leave something out."""

from typing import Any, Self

from pydantic import AliasPath, BaseModel, Field, ValidationError, field_validator

from adas.models.failures import TransientError


def _at(first: str, *path: str | int) -> Any:
    return Field(None, validation_alias=AliasPath(first, *path))


class Completion(BaseModel):
    content: str | None = _at("choices", 0, "message", "content")
    refusal: str | None = _at("choices", 0, "message", "refusal")
    finish_reason: str | None = _at("choices", 0, "finish_reason")
    input_tokens: int | None = _at("usage", "prompt_tokens")
    output_tokens: int | None = _at("usage", "completion_tokens")
    cached_tokens: int | None = _at("usage", "prompt_tokens_details", "cached_tokens")

    @classmethod
    def read(cls, reply: Any) -> Self:
        try:
            return cls.model_validate(reply)
        except ValidationError as error:
            raise TransientError("the reply was not a chat completion") from error

    @classmethod
    def filtered(cls, reason: str) -> Self:
        values: dict[str, Any] = {"refusal": reason, "input_tokens": 0, "output_tokens": 0}
        return cls.model_validate(values | {"finish_reason": "content_filter"}, by_name=True)

    @field_validator("content", mode="before")
    @classmethod
    def _as_text(cls, content: Any) -> Any:
        if isinstance(content, list):
            content = "".join(str(p.get("text", "")) for p in content if isinstance(p, dict))
        return content.encode(errors="replace").decode() if isinstance(content, str) else content

    @property
    def text(self) -> str:
        return self.content or self.refusal or ""

    @property
    def is_broken(self) -> bool:
        """The service gave up midway, or sent nothing without saying why."""
        if self.finish_reason in ("error", "abort", "insufficient_system_resource"):
            return True
        return not self.text.strip() and self.finish_reason not in ("length", "content_filter")
