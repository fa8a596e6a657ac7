"""How a build tells of its steps."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic


class Progress:
    """Says nothing. The tasks derive their displays from it. Steps may overlap."""

    def note(self, text: str) -> None: ...

    def started(self, title: str) -> None: ...

    def output(self, title: str, line: str) -> None: ...

    def finished(self, title: str, seconds: float | None) -> None:
        """With no time, the step came from the cache."""

    def failed(self, title: str) -> None: ...

    def abandoned(self) -> None:
        """The steps that are still open will not finish."""

    @contextmanager
    def step(self, title: str) -> Iterator[None]:
        start = monotonic()
        self.started(title)
        try:
            yield
        except BaseException:
            self.abandoned()
            raise
        self.finished(title, monotonic() - start)
