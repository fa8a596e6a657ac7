"""Reads the YAML that people write into a validated model, and names the file and line of every fault.

Scalars stay text until the model converts them, so `7.10` is not 7.1 and `off` is not false.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from gfxforge.base import paths
from gfxforge.base.errors import BadInput, nearest
from gfxforge.base.textfile import read_text as read_text

MAX_VALUES = 200_000
MAX_DEPTH = 32
# Indentation, a key and the gap after it, where web pages put no-break spaces.
_LINE_START = re.compile(r"^[ \xa0-]*(?:[\w.-]+[ \xa0]*:[ \xa0]*)?", re.MULTILINE)
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_FORMAT_DIGITS = 9

Model = TypeVar("Model", bound=BaseModel)
Location = tuple[str | int, ...]


@dataclass
class Document:
    path: Path
    data: Any = None
    lines: dict[Location, int] = field(default_factory=dict)

    @property
    def is_shipped(self) -> bool:
        return self.path.is_relative_to(paths.RECIPES)

    def where(self, *location: str | int) -> str:
        """`file:line` of a value, or of the nearest value around it."""
        found: Location = ()
        # A location may hold parts that are not in the file, such as the kind of a mend.
        for part in location:
            if (*found, part) in self.lines:
                found = (*found, part)
        return f"{self.path}:{self.lines.get(found, 1)}"

    def parse(self, model: type[Model], *, newest_format: int = 1) -> Model:
        if not isinstance(self.data, dict):
            keys = (field.alias or name for name, field in model.model_fields.items())
            raise BadInput(
                f"{self.path} must be a YAML mapping, but is {'empty' if self.data is None else 'something else'}.",
                next_step=f"Its keys are: {', '.join(keys)}.",
            )
        version = str(self.data.get("format", ""))
        if version.isdecimal() and len(version) > _FORMAT_DIGITS:
            raise BadInput(f"{self.where('format')}: format has {len(version):,} digits.", next_step="Write format: 1.")
        if version.isdecimal() and int(version) > newest_format:
            raise BadInput(
                f"{self.where('format')}: format {version} is newer than this gfxforge reads ({newest_format}).",
                next_step="Upgrade gfxforge.",
            )
        try:
            return model.model_validate(self.data, context={"shipped": self.is_shipped})
        except ValidationError as error:
            faults = [self._describe(fault, model) for fault in error.errors()]
            raise BadInput(
                f"{self.path} is not valid.", detail="\n".join(faults), next_step="Correct these lines."
            ) from None

    def _describe(self, fault: ErrorDetails, model: type[BaseModel]) -> str:
        location = fault["loc"]
        key = next((part for part in reversed(location) if isinstance(part, str) and part != "[key]"), "")
        if fault["type"] == "extra_forbidden":
            guess = nearest(key, _keys_at(model, location[:-1]))
            problem = f"unknown key {key!r}" + (f"; did you mean {guess!r}?" if guess else "")
        elif fault["type"] == "missing":
            problem = f"the key {key!r} is missing"
        else:
            wording = re.sub(r"valid tuple|valid list", "list", fault["msg"].removeprefix("Value error, "))
            wording = re.sub(r"valid dictionary.*", "mapping", wording)
            problem = f"{key}: {wording}" if key else wording
            if isinstance(fault["input"], str):
                guess = nearest(fault["input"], re.findall(r"'([^']+)'", str(fault.get("ctx", {}).get("expected"))))
                problem += f" (found {fault['input'][:80]!r}" + (f"; did you mean {guess!r}?)" if guess else ")")
        return f"{self.where(*location)}: {problem}"


def _keys_at(model: type[BaseModel], location: Location) -> list[str]:
    """The keys that the model allows at a place, read from its JSON Schema."""
    root = model.model_json_schema()

    def resolved(schema: dict[str, Any]) -> dict[str, Any]:
        schema = next((option for option in schema.get("anyOf", ()) if option.get("type") != "null"), schema)
        return root["$defs"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema

    schema = resolved(root)
    for part in location:
        if kind := schema.get("discriminator", {}).get("mapping", {}).get(part):
            schema = resolved({"$ref": kind})
            continue
        inner = schema.get("properties", {}).get(part) or schema.get("items") or schema.get("additionalProperties")
        schema = resolved(inner or next(iter(schema.get("patternProperties", {}).values()), {}))
    return list(schema.get("properties", ()))


def read_document(path: Path) -> Document:
    document = Document(path)
    text = path.read_text("utf-8") if document.is_shipped else read_text(path)
    if "\xa0" in text:
        text = _LINE_START.sub(lambda start: start[0].replace("\xa0", " "), text)
    try:
        if not document.is_shipped:
            _check_depth(document, text)
        root = yaml.compose(text, Loader=_LOADER)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "unreadable")
        raise BadInput(
            f"{path}{f':{mark.line + 1}' if mark else ''}: not valid YAML: {problem}.",
            next_step="Remove the ``` lines of Markdown."
            if text.lstrip().startswith("```")
            else "Check the brackets, quotes and indentation (spaces, not tabs) there.",
        ) from None
    if root is not None:
        document.data = _convert(document, root, ())
    return document


def _check_depth(document: Document, text: str) -> None:
    """The C composer recurses without limit, so deep nesting must be caught before it runs."""
    depth = 0
    for event in yaml.parse(text, Loader=_LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise _too_big(document)


def _too_big(document: Document) -> BadInput:
    return BadInput(
        f"{document.path} expands to more than {MAX_VALUES:,} values or {MAX_DEPTH} levels.",
        next_step="Remove aliases that refer to each other.",
    )


def _convert(document: Document, node: yaml.Node, location: Location) -> Any:
    document.lines.setdefault(location, node.start_mark.line + 1)
    if len(document.lines) > MAX_VALUES or len(location) > MAX_DEPTH:
        raise _too_big(document)
    if isinstance(node, yaml.SequenceNode):
        return [_convert(document, item, (*location, index)) for index, item in enumerate(node.value)]
    if isinstance(node, yaml.MappingNode):
        return _convert_mapping(document, node, location)
    return None if node.tag.endswith(":null") else node.value


def _convert_mapping(document: Document, node: yaml.MappingNode, location: Location) -> dict[str, Any]:
    own: dict[str, Any] = {}
    merged: dict[str, Any] = {}
    for key, value in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise BadInput(f"{document.path}:{line}: a key must be a plain word.", next_step="Quote the value.")
        if key.value in own:
            raise BadInput(
                f"{document.path}:{line}: the key {key.value!r} is given twice.",
                next_step=f"Join it with the one on line {document.lines[(*location, key.value)]}.",
            )
        document.lines[(*location, key.value)] = line
        own[key.value] = _convert(document, value, (*location, key.value))
    parents = own.pop("<<", [])
    for parent in reversed(parents if isinstance(parents, list) else [parents]):
        if not isinstance(parent, dict):
            raise BadInput(f"{document.where(*location, '<<')}: only mappings can be merged with <<.")
        merged |= parent
    # A key left blank counts as absent.
    return {key: value for key, value in (merged | own).items() if value is not None}
