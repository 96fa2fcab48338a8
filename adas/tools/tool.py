"""A tool is a typed function. All that models are told of it comes from that function."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NotRequired,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    is_typeddict,
)

from adas.errors import AdasError
from adas.sandbox.program import Runner

ADDRESS = re.compile(" at 0x[0-9a-f]+")  # in a default's repr; prompts must not vary


@dataclass(frozen=True)
class Context:
    """What a tool may know of the trial. It asks for this with `*, context: Context`."""

    task: str
    run: Runner  # in the sandbox, over a copy of the workspace and with the task's packages
    has_files: bool = False  # whether the workspace has any


class Tool:
    """If the function is a method, an export rebuilds its object from that object's `repr`."""

    def __init__(self, function: Callable[..., Any]):
        self.function, self.name = function, function.__name__
        whole = inspect.signature(function)
        context = whole.parameters.get("context")
        self.takes_context = context is not None and context.annotation is Context
        hidden = ("self", "context") if self.takes_context else ("self",)
        self.parameters = [each for each in whole.parameters.values() if each.name not in hidden]
        self.signature = whole.replace(parameters=self.parameters)
        self.purpose = " ".join((function.__doc__ or "").split())
        listed = ", ".join(str(each.replace(annotation=each.empty)) for each in self.parameters)
        self.description = f"{self.name}({ADDRESS.sub('', listed)}): {self.purpose}"

    @property
    def typed_description(self) -> str:
        """With the types of the parameters and of the result, for whoever writes a call."""
        hints = {name: _Named(_type_name(kind)) for name, kind in self.types.items()}
        typed = [p.replace(annotation=hints.get(p.name, p.empty)) for p in self.parameters]
        returns = hints.get("return", inspect.Signature.empty)
        signature = inspect.Signature(typed, return_annotation=returns)
        return f"{self.name}{ADDRESS.sub('', str(signature))}: {self.purpose}"

    @cached_property
    def runs_programs(self) -> bool:
        returns = self.signature.return_annotation
        return (
            is_typeddict(returns) and {"ok", "stdout", "stderr"} <= returns.__annotations__.keys()
        )

    @cached_property
    def types(self) -> dict[str, Any]:
        """Of each parameter that has one, and under "return" of the result."""
        return get_type_hints(self.function, include_extras=True)

    @cached_property
    def schema(self) -> dict[str, Any]:
        """In the form that model servers take."""
        import pydantic
        import typing_extensions

        fields = {}
        for each in self.parameters:
            if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
                kind = self.types.get(each.name, Any)
                fields[each.name] = kind if each.default is each.empty else NotRequired[kind]
        arguments = typing_extensions.TypedDict("Arguments", fields)  # type: ignore[misc]
        parameters = pydantic.TypeAdapter(arguments).json_schema()
        for part in (parameters, *parameters["properties"].values()):
            part.pop("title", None)
        function = {"name": self.name, "description": self.purpose, "parameters": parameters}
        return {"type": "function", "function": function}

    def wrong_arguments(self, args: Sequence[Any], keywords: Mapping[str, Any]) -> str:
        try:
            self.signature.bind(*args, **keywords)
        except TypeError as error:
            return str(error)
        return ""

    def call(self, args: Sequence[Any], keywords: Mapping[str, Any], context: Context) -> Any:
        """The result. A mistake comes back as a result too, for an agent to act on."""
        if problem := self.wrong_arguments(args, keywords):
            return self._failure(f"{problem}. Usage: {self.description}")
        extra = {"context": context} if self.takes_context else {}
        try:
            return self.function(*args, **keywords, **extra)
        except AdasError:
            raise  # the machine's or the user's to mend, and no concern of the design
        except Exception as error:
            return self._failure(str(error) or type(error).__name__)

    def _failure(self, reason: str) -> Any:
        message = f"Error: {reason[:1000]}"
        return {"ok": False, "stdout": "", "stderr": message} if self.runs_programs else message


class _Named(str):
    """A signature shows each annotation's repr."""

    def __repr__(self) -> str:
        return str(self)


def _type_name(kind: Any) -> str:
    """As a design meets it: a model or a TypedDict is a dict with these keys."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Annotated:
        return _type_name(parts[0])
    if origin in (Union, UnionType):
        return " | ".join(map(_type_name, parts))
    if origin:
        named = map(repr if origin is Literal else _type_name, parts)
        return f"{_type_name(origin)}[{', '.join(named)}]"
    if keys := kind.__annotations__ if is_typeddict(kind) else getattr(kind, "model_fields", ()):
        return "{" + ", ".join(keys) + "}"
    return "None" if kind is type(None) else getattr(kind, "__name__", "...")
