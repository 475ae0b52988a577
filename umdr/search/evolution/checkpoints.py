"""A search's state on disk, so that a killed run can go on."""

from pathlib import Path
from typing import cast

from umdr.files.documents import load_document, save_document
from umdr.search.gp.readers import count, field, many, real, row, text
from umdr.search.gp.task import Search
from umdr.search.gp.trees import Genome
from umdr.support import PathLike, check_writable

Moment = tuple[int, float, float, int, Genome]  # Evaluations, seconds, the best score, simulations, the best genome.


class Checkpoint:
    """A file that belongs to one run, which `run` identifies."""

    def __init__(self, path: PathLike, run: str) -> None:
        check_writable(path)
        self.path, self.run = Path(path), run

    def resume(self, search: Search) -> list[Moment]:
        """Bring a new search to the saved state, if there is one, and give its history.

        Raises:
            ValueError: if the file is damaged, from another run, or has scores that no longer hold.
        """
        if not self.path.exists():
            return []
        try:
            content = load_document(self.path, "checkpoint")
            if is_ours := field(content, "run", text) == self.run:
                field(content, "search", search.restore)
                steps = field(content, "steps", many(row(count, real, real, count, search.genome_reader), 1))
        except (ValueError, TypeError) as error:
            raise self._refusal(f"this file is damaged, or is not a checkpoint ({error})") from None
        if not is_ours:
            raise self._refusal("this checkpoint is from a run with other instances or settings")
        if not search.scores_still_hold():
            raise self._refusal(
                "the rules in this checkpoint no longer get their saved scores, so the fitness or something that it "
                "uses has changed",
                "undo the change to resume, or ",
            )
        return cast(list[Moment], steps)

    def _refusal(self, cause: str, other_remedy: str = "") -> ValueError:
        return ValueError(f"{self.path}: {cause}; {other_remedy}name another file to start afresh")

    def save(self, search: Search, steps: list[Moment]) -> None:
        """Replace the file with the present state and history."""
        save_document(self.path, "checkpoint", {"run": self.run, "search": search.state(), "steps": steps}, None)
