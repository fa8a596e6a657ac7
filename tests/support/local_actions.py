"""Runs a workflow's own steps on this machine. Directories stand in for artifacts and Pages, and nothing is signed."""

import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from support import CHECKOUT
from support.local_github import REPOSITORY

WORKFLOWS = CHECKOUT / ".github/workflows"
_TOKEN = re.compile(r"'[^']*'|&&|\|\||!=|!|[A-Za-z_][\w.-]*\(?")
_OPERATORS = {"&&": " and ", "||": " or ", "!": " not ", "!=": "!="}
_FUNCTIONS = {
    "always": lambda: True,
    "cancelled": lambda: False,
    "contains": lambda items, item: item in items,
    "format": str.format,
    "fromJSON": json.loads,
}


def read_workflow(name):
    workflow = yaml.safe_load((WORKFLOWS / name).read_text())
    workflow["on"] = workflow.pop(True)  # as YAML 1.1 reads the word
    return workflow


def evaluate(expression, context):
    """The part of GitHub's expression language that our workflows use."""

    def translate(match):
        token = match[0]
        if token[0] == "'" or token[-1] == "(":
            return token
        value = context
        for key in token.split("."):
            value = (value or {}).get(key, "")
        return _OPERATORS.get(token) or repr(value)

    functions = _FUNCTIONS | {"hashFiles": lambda pattern: "x" * any(context["workspace"].glob(pattern))}
    return eval(_TOKEN.sub(translate, expression.removeprefix("${{").removesuffix("}}")).strip(), functions)


def filled(value, context):
    def text(match):
        result = evaluate(match[0], context)
        return result if isinstance(result, str) else json.dumps(result)

    return re.sub(r"\$\{\{.*?\}\}", text, str(value))


def holds(item, context, *, so_far_good):
    """An `if` with no status function applies only after success."""
    condition = item.get("if", "always()" if so_far_good else "cancelled()")
    return bool((so_far_good or re.search(r"always\(|cancelled\(", condition)) and evaluate(condition, context))


class Repository:
    """A git repository of this working tree, with some files changed. Its `inv` borrows the tests' Python."""

    def __init__(self, directory, files=(), tag=None):
        self.directory = directory
        listing = ["git", "-C", CHECKOUT, "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
        for name in subprocess.check_output(listing, text=True).split("\0"):
            if (CHECKOUT / name).is_file() and not name.startswith(("tests/", "docs/", "results/")):
                (directory / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(CHECKOUT / name, directory / name)
        self.git("init", "--initial-branch=main")
        inv = f'#!/bin/sh\nPYTHONPATH=$(dirname "$0")/src exec {sys.executable} -P -m gfxforge "$@"\n'
        self.commit({"inv": inv, **dict(files)}, tag)

    @property
    def head(self):
        return self.git("rev-parse", "main")

    def git(self, *arguments, within=None):
        settings = ("user.name=test", "user.email=test@example.invalid", "commit.gpgSign=false", "tag.gpgSign=false")
        command = ["git", *(word for each in settings for word in ("-c", each)), *arguments]
        return subprocess.run(
            command, cwd=within or self.directory, capture_output=True, text=True, check=True
        ).stdout.strip()

    def read(self, name):
        return (self.directory / name).read_text()

    def commit(self, files, tag=None):
        for name, text in files.items():
            (self.directory / name).write_text(text)
        self.git("add", "--all")
        self.git("commit", "--message=change")
        if tag:
            self.git("tag", tag)

    def check_out(self, ref, path):
        self.git("clone", "--no-checkout", self.directory, path)
        self.git("checkout", "--detach", ref or self.head, within=path)
        self.git("remote", "set-url", "origin", f"https://github.com/{REPOSITORY}", within=path)
        (path / ".venv").symlink_to(sys.prefix)


@dataclass
class WorkflowRun:
    name: str
    directory: Path
    context: dict
    environment: dict = field(default_factory=dict)
    repository: Repository | None = None
    # What a checkout of the calling repository holds, if that is not gfxforge.
    caller: Path | None = None
    results: dict = field(default_factory=dict)
    logs: dict = field(default_factory=dict)
    pages: Path | None = None
    # For each, the text of the files that it was given.
    attestations: list = field(default_factory=list)

    def run(self, after_job=lambda name, result: None):
        workflow = read_workflow(self.name)
        for key, job in workflow["jobs"].items():
            needed = [job["needs"]] if isinstance(job.get("needs"), str) else job.get("needs", [])
            context = self.context | {"needs": {name: self.results[name] for name in needed}}
            self.results[key] = {"result": "skipped", "outputs": {}}
            if not holds(job, context, so_far_good=all(self.results[name]["result"] == "success" for name in needed)):
                continue
            matrix = job.get("strategy", {}).get("matrix")
            outcomes = []
            for index, entry in enumerate(evaluate(matrix["include"], context) if matrix else [{}]):
                own = context | {"matrix": entry, "strategy": {"job-index": index}, "steps": {}}
                variables = workflow.get("env", {}) | job.get("env", {})
                outcomes.append(self._job(key, job, own, variables, self.directory / f"{key}-{index}"))
                after_job(filled(job["name"], own), outcomes[-1])
            outputs = {name: filled(value, own) for name, value in job.get("outputs", {}).items()}
            self.results[key] = {"result": "failure" if "failure" in outcomes else "success", "outputs": outputs}
        return {key: job["result"] for key, job in self.results.items()}

    def _job(self, key, job, context, variables, workspace):
        workspace.mkdir(parents=True)
        good, context["workspace"] = True, workspace
        for step in job["steps"]:
            if not holds(step, context, so_far_good=good):
                continue
            outputs = workspace.with_suffix(".outputs")
            outputs.write_text("")
            if "uses" in step:
                self._use(step["uses"], {k: filled(v, context) for k, v in step.get("with", {}).items()}, workspace)
                continue
            environment = {name: filled(value, context) for name, value in (variables | step.get("env", {})).items()}
            files = {"GITHUB_OUTPUT": str(outputs), "GITHUB_STEP_SUMMARY": str(self.directory / "summary.md")}
            done = subprocess.run(
                ["bash", "-eo", "pipefail", "-c", step["run"]],
                cwd=workspace,
                env={**os.environ, "RUNNER_ENVIRONMENT": "", **self.environment, **environment, **files},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            self.logs[key] = self.logs.get(key, "") + done.stdout
            context["steps"][step.get("id")] = {
                "outcome": "failure" if done.returncode else "success",
                "outputs": dict(line.split("=", 1) for line in outputs.read_text().splitlines()),
            }
            good = good and (done.returncode == 0 or step.get("continue-on-error", False))
        return "success" if good else "failure"

    def _use(self, action, inputs, workspace):
        path, artifacts = workspace / inputs.get("path", ""), self.directory / "artifacts"
        match action.partition("@")[0].removeprefix("actions/"):
            case "checkout" if self.caller and "repository" not in inputs:
                shutil.copytree(self.caller, path)
            case "checkout":
                self.repository.check_out(inputs.get("ref"), path)
            case "attest":
                self.attestations.append({key: (workspace / name).read_text() for key, name in inputs.items()})
            case "upload-artifact" | "upload-pages-artifact":
                if path.exists():
                    shutil.copytree(path, artifacts / inputs["name"])
            case "download-artifact" if "name" in inputs:
                shutil.copytree(artifacts / inputs["name"], path)
            case "download-artifact":
                for artifact in artifacts.glob(inputs["pattern"]):
                    shutil.copytree(artifact, path / artifact.name)
            case "deploy-pages":
                self.pages = artifacts / inputs["artifact_name"]
            case other:
                raise NotImplementedError(other)
