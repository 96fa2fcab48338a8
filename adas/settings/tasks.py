"""Where tasks come from, and how they are split and scored."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field


class TaskSettings(BaseModel):
    data_filename: str = Field("", description="the task file or folder")
    valid_size: Annotated[int, Field(ge=1)] | None = Field(
        None, description="tasks that score designs (the domain's default)"
    )
    test_size: Annotated[int, Field(ge=0)] | None = Field(
        None, description="tasks held out for the verdict; 0 skips it (the domain's default)"
    )
    shuffle_seed: int = Field(0, description="seeds the split and the search")
    n_repeat: int = Field(1, ge=1, le=100, description="trials of each task")
    judge_samples: int = Field(3, ge=1, le=25, description="judge samples for each design")
    metric: Literal["exact", "numeric", "f1", "judge"] = Field(
        "exact", description="how the qa domain scores an answer"
    )
    rubric: str = Field("", description="what --metric judge looks for")
    input_column: str = Field("", description="the column with each task, if not inputs")
    target_column: str = Field("", description="the column with each answer, if not targets")
    description: str = Field("", description="what the tasks are, for the meta agent")
    cluster: str = Field("", description="a Dask scheduler's address, or local, to run tests on")
