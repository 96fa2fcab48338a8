"""Where tasks come from, and how they are split and scored."""

from os import PathLike, fspath
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, field_validator


class TaskSettings(BaseModel):
    data_filename: str = Field("", description="the task file or folder")
    train_file: str = Field("", description="your own training tasks")
    valid_file: str = Field("", description="your own validation tasks")
    test_file: str = Field("", description="your own held-out tasks")
    split_column: str = Field("", description="the column that says train, valid or test")
    train_size: Annotated[int, Field(ge=0)] | None = Field(
        None, description="tasks that the meta agent may study with their answers (those left over)"
    )
    valid_size: Annotated[int, Field(ge=1)] | None = Field(
        None, description="tasks that score designs (the domain's default)"
    )
    test_size: Annotated[int, Field(ge=0)] | None = Field(
        None, description="tasks held out for the verdict; 0 skips it (the domain's default)"
    )
    shuffle_seed: int = Field(0, description="seeds the split and the search")
    n_repeat: int = Field(1, ge=1, le=100, description="trials of each task")
    judge_samples: int = Field(3, ge=1, le=25, description="judge samples for each design")
    metric: Literal["exact", "numeric", "f1", "label", "json", "judge"] = Field(
        "exact", description="how the qa domain scores an answer"
    )
    rubric: str = Field("", description="what --metric judge looks for")
    # For --metric json: a JSON schema, or in Python a pydantic model, kept as its schema.
    answer_schema: dict[str, Any] = {}
    on_scorer_error: Literal["stop", "zero"] = Field(
        "stop", description="when your scorer raises, stop the run or score that answer 0"
    )
    input_column: str | list[str] = Field(
        "", description="the columns with each task, comma-separated, if not inputs"
    )
    target_column: str = Field("", description="the column with each answer, if not targets")
    encoding: str = Field("", description="of task files that are not UTF-8, such as cp1252")
    skip_bad_rows: bool = Field(False, description="leave out rows that can't be read as tasks")
    description: str = Field("", description="what the tasks are, for agents and the meta agent")
    cluster: str = Field("", description="a Dask scheduler's address, or local, to run tests on")

    @field_validator("data_filename", "train_file", "valid_file", "test_file", mode="before")
    @classmethod
    def _path_as_text(cls, value: Any) -> Any:
        return fspath(value) if isinstance(value, PathLike) else value

    @field_validator("input_column")
    @classmethod
    def _one_as_text(cls, value: str | list[str]) -> str | list[str]:
        """The user's own domain reads it as text."""
        return value if len(value) > 1 else "".join(value)

    @field_validator("answer_schema", mode="before")
    @classmethod
    def _model_as_schema(cls, value: Any) -> Any:
        is_model = isinstance(value, type) and issubclass(value, BaseModel)
        return value.model_json_schema() if is_model else value

    @property
    def input_columns(self) -> list[str]:
        """Commas are split when the file is read, since a column's own name may hold one."""
        given = self.input_column
        return [given] * bool(given) if isinstance(given, str) else given
