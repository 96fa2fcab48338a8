"""Makes tasks from files as people save them, and from records given in Python."""

from adas.domains.task_files.reader import TaskReader, data_path
from adas.domains.task_files.rows import Row

__all__ = ["Row", "TaskReader", "data_path"]
