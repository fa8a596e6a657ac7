"""A cell's ID: `TARGET-rocmVERSION-VENDOR-TENSILE`, then `_KIND-VALUE` for each choice that is not the default."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

PATTERN = r"^(gfx[0-9a-f]+)-rocm([0-9]+(?:\.[0-9]+)*)-([a-z0-9]+-[a-z0-9._-]+)$"
MAX_LENGTH = 128  # of an image tag
CUSTOM_DIGITS = 10
_CHOICES = rf"(_(only|with|without|source)-[^_]+)*(_for-gfx[0-9a-f]+)?(_custom-[0-9a-f]{{{CUSTOM_DIGITS}}})?"


@dataclass(frozen=True)
class CellId:
    arch: str
    rocm: str
    vendor: str
    tensile: str
    # Such as ("with", "toolchain.rocwmma"), ("for", "gfx1031") and ("custom", HASH).
    choices: tuple[tuple[str, str], ...] = ()

    @classmethod
    def parse(cls, text: str, vendors: Collection[str] = (), variants: Collection[str] = ()) -> "CellId":
        """Vendors and variants may both have hyphens, so the known names settle where one ends. Raises ValueError."""
        if not (match := re.fullmatch(PATTERN, text)):
            raise ValueError(text)
        head, *choices = match[3].split("_")
        splits = [(head[: hyphen.start()], head[hyphen.end() :]) for hyphen in re.finditer("-", head)]
        vendor, tensile = max(splits, key=lambda split: (split[0] in vendors) + (split[1] in variants))
        return cls(match[1], match[2], vendor, tensile, tuple(each.partition("-")[::2] for each in choices))

    def __str__(self) -> str:
        return f"{self.arch}-rocm{self.rocm}-{self.vendor}-{self.variant}"

    @property
    def variant(self) -> str:
        """The Tensile variant, and the choices."""
        return self.tensile + "".join(f"_{kind}-{value}" for kind, value in self.choices)

    @property
    def is_well_formed(self) -> bool:
        """Whether this release could have written its choices. A record may be from a later one."""
        return bool(self.tensile and re.fullmatch(_CHOICES, self.variant.removeprefix(self.tensile)))

    @property
    def without_custom(self) -> "CellId":
        """The cell as it is without the user's changes."""
        return replace(self, choices=tuple(choice for choice in self.choices if choice[0] != "custom"))

    def choice(self, kind: str) -> str:
        return dict(self.choices).get(kind, "")

    @property
    def runs_on(self) -> str:
        """The target of the cards that the image is for, which differs from `arch` under an override."""
        other = self.choice("for")
        return other if re.fullmatch(r"gfx[0-9a-f]+", other) else self.arch
