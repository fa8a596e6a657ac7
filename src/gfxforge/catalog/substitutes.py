"""Programs that owners ask for and that no component has, each with what to use."""

import re

from gfxforge.catalog.values import Format, Line, Name, RecipeEntry


class Substitute(RecipeEntry):
    name: Name
    title: Line
    # Its other names, and its commands.
    aliases: tuple[Line, ...] = ()
    instead: Line

    def is_called(self, word: str) -> bool:
        def bare(name: str) -> str:
            return re.sub(r"[\W_]", "", name.lower())

        return bare(word) in map(bare, (self.name, self.title, *self.aliases))


class SubstitutesFile(RecipeEntry):
    format: Format
    substitutes: tuple[Substitute, ...]
