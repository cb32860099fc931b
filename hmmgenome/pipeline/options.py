"""A section of the settings, as the options of a command."""

from dataclasses import dataclass
from pathlib import Path

from hmmgenome.pipeline.settings import Settings


@dataclass(frozen=True)
class Options:
    section: Settings

    def without(self, *keys: str) -> "Options":
        return Options({key: value for key, value in self.section.items() if key not in keys})

    @property
    def words(self) -> list[str]:
        words = []
        for key, value in sorted(self.section.items()):
            flag = f"--{key.replace('_', '-')}"
            if value is not False:
                words += [flag] if value is True else [flag, str(value)]
        return words

    @property
    def files(self) -> list[str]:
        """The input files that the options name."""
        return [str(value) for value in self.section.values() if isinstance(value, Path)]
