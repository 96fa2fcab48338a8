"""Where the user wants a run's files: in their repository, in another folder, or neither."""

import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from adas.errors import AdasError, InputError
from adas.sandbox.workspaces import delivery
from adas.sandbox.workspaces.tree import Tree

log = logging.getLogger("adas")


@dataclass(frozen=True)
class Destination:
    repo: Path | None
    apply: bool
    out: Path | None

    @classmethod
    def checked(
        cls, repo: Path | str | None, apply: bool, out: Path | str | None, force: bool
    ) -> Self:
        """Refuses what can't work, before anything is paid for."""
        if repo == "":
            raise InputError("--repo is empty. Give a folder, such as `.`")
        if apply and not repo:
            raise InputError("--apply needs --repo, the folder to change.")
        folder = Path(out).expanduser() if out else None
        if folder:
            delivery.require_usable(folder, force)
            if not repo and not delivery.is_free(folder):
                log.warning("Agents won't see the files in %s. To let them, use --repo.", folder)
        return cls(Path(repo).expanduser() if repo else None, apply, folder)

    def deliver(self, project: Tree, patch: str, why_no_files: str) -> None:
        if self.repo and self.apply and patch:
            try:
                delivery.apply_changes(project.start, project.all_changes(), self.repo)
            except AdasError as error:
                kept = f"The patch is kept in {delivery.keep_patch(patch)}"
                raise AdasError(f"Nothing was applied: {error} {kept}") from error
            log.info("Applied to %s.", self.repo)
        if self.out:
            try:
                if why_no_files and not self.repo:
                    raise AdasError(why_no_files)
                self._write(project, self.out)
            except AdasError as error:
                kept = f" It is kept as a patch in {delivery.keep_patch(patch)}" if patch else ""
                problem = f"The project was not written to {self.out}. {error}{kept}"
                raise AdasError(problem) from error

    def keep_partial(self, project: Tree) -> None:
        """Write unfinished work to `out` if that is empty.

        Never inside the repository, since a changed repository would keep the run from resuming.
        """
        if not project.changed or not self.out or not delivery.is_free(self.out):
            return
        if self.repo and self.out.resolve().is_relative_to(self.repo.resolve()):
            return
        try:
            self._write(project, self.out)
        except AdasError as error:  # why the run stopped matters more
            log.warning("The unfinished work was not written to %s. %s", self.out, error)
        else:
            delivery.mark_as_partial(self.out)
            log.info("The unfinished work is in %s.", self.out)

    def _write(self, project: Tree, out: Path) -> None:
        is_repo = self.repo is not None and self.repo.resolve() == out.resolve()
        replaced, copies = delivery.write_project(project, out, only_changes=is_repo)
        if replaced:
            names = delivery.some(replaced)
            log.warning("Replaced %s, which no agent had read. Yours are kept in %s", names, copies)
