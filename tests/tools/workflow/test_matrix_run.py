"""The workflows' own commands in order, with real commits, images and registry, and a loopback GitHub."""

import json

import pytest

from gfxforge.engine.registry import Registry
from gfxforge.evidence.archive import pack, unpack
from gfxforge.publish.matrix.site import FILES
from support import local_registry as registry_module
from support import require_tool
from support.local_actions import Repository, WorkflowRun
from support.local_github import REPOSITORY, TOKEN
from support.sample_records import rehearsed

TOO_LARGE = "gfx942-rocm6.4.4-amd-full"
LIBRARIES = "/usr/lib/x86_64-linux-gnu"
EVERY_JOB = ("plan", "build", "validate", "gate", "promote", "pages", "release")


def start(name, hub, repository, directory, event, *, inputs=None, **variables):
    (directory / "no-gpu/sys").mkdir(parents=True)
    github = {"repository": REPOSITORY, "token": TOKEN, "actor": registry_module.USER, "run_attempt": "1"}
    github |= {"ref_name": "main", "sha": repository.head, "event": {"repository": {"default_branch": "main"}}}
    context = {"github": github | event, "vars": variables, "inputs": inputs or {}}
    environment = {"GITHUB_API_URL": hub.url, "GITHUB_REPOSITORY": REPOSITORY, "GITHUB_SERVER_URL": hub.url}
    environment |= {"GITHUB_RUN_ID": "7", "GITHUB_SHA": repository.head}
    environment |= {"GFXFORGE_HOST_ROOT": str(directory / "no-gpu")}
    return WorkflowRun(name, directory, context, environment, repository=repository)


def night(hub, repository, directory, **variables):
    return start("matrix.yml", hub, repository, directory, {"event_name": "schedule"}, **variables)


def pushed_tag(hub, repository, directory, tag, **variables):
    """The run that release.yml starts."""
    first = start("release.yml", hub, repository, directory / "first", {"event_name": "push", "ref_name": tag})
    assert first.run() == {"start": "success"}, first.logs
    asked = hub.dispatches.pop()
    event = {"event_name": "workflow_dispatch", "ref_name": asked["ref"]}
    return start(asked["workflow"], hub, repository, directory / "second", event, inputs=asked["inputs"], **variables)


def finish(run, hub, *, failing=(), skipped=()):
    hub.jobs = []
    results = run.run(lambda name, end: hub.jobs.append({"name": name, "status": "completed", "conclusion": end}))
    logs = "\n".join(run.logs.values())
    wanted = dict.fromkeys(EVERY_JOB, "success") | dict.fromkeys(failing, "failure") | dict.fromkeys(skipped, "skipped")
    assert results == wanted, logs
    assert TOKEN not in logs


def cells_of(site):
    return {cell["id"]: cell for cell in json.loads((site / "matrix.json").read_text())["cells"]}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("only", "package", "planted"),
    [
        (["rocminfo"], "rocminfo", f"rm {LIBRARIES}/libhsa-runtime64.so*"),
        (["rocblas", "rocminfo"], "gfxforge-librocblas4", f"find {LIBRARIES}/rocblas -name '*Type_SS*.hsaco' -delete"),
    ],
    ids=["hip", "rocblas"],
)
def test_a_first_night_a_regression_and_a_tag(engine, hub, tmp_path, monkeypatch, only, package, planted):
    require_tool("syft")
    name = f"gfx803-rocm6.4-debian-no-asm_only-{'.'.join(only)}"
    blocks = [{"arch": "gfx803", "only": only}, {"arch": "gfx942", "stack": "amd", "rocm": "6.4.4"}]
    repository = Repository(tmp_path / "repository", {"matrix.yaml": json.dumps({"include": blocks})})
    first_commit = repository.head
    # As ghcr.io, it takes the workflow's own token.
    monkeypatch.setattr(registry_module, "PASSWORD", TOKEN)
    monkeypatch.setenv("GFXFORGE_REGISTRY_USER", registry_module.USER)
    monkeypatch.setenv("GFXFORGE_REGISTRY_PASSWORD", TOKEN)

    with registry_module.local_registry(tmp_path, login=True) as host:
        images = Registry(engine, f"{host}/{REPOSITORY}")

        def on_a_fresh_runner(run, **outcomes):
            engine.remove_image(f"gfxforge:{name}")
            finish(run, hub, **outcomes)
            return run

        run = night(hub, repository, tmp_path / "1", IMAGE_REPOSITORY=images.repository)
        first = cells_of(on_a_fresh_runner(run, skipped=("validate", "release")).pages)
        digest = images.digest_of(name)
        assert (first[name]["status"], first[TOO_LARGE]["status"]) == ("emulated", "untested")
        assert first[name]["pull"] == f"{images.repository}@{digest}"
        assert first[name]["runs"][0]["log_url"] == f"{hub.url}/{REPOSITORY}/actions/runs/7"
        assert images.digest_of("gfx803") == digest
        assert images.digest_of("sdk-rocm6.4-debian-host")
        labels = engine.require_image(f"gfxforge:{name}").labels
        assert labels["org.opencontainers.image.source"] == f"https://github.com/{REPOSITORY}"
        assert labels["org.opencontainers.image.revision"] == first_commit
        sbom, provenance = run.attestations
        assert provenance == {"subject-checksums": f"{digest.removeprefix('sha256:')}  {images.repository}\n"}
        assert sbom["subject-checksums"] == provenance["subject-checksums"]
        licences = {each["name"]: each["licenseDeclared"] for each in json.loads(sbom["sbom-path"])["packages"]}
        assert licences[package] not in ("NOASSERTION", "NONE")

        template = "dockerfiles/cell.Dockerfile.j2"
        sound = repository.read(template)
        repository.commit({template: sound.replace('CMD ["bash"]', f'RUN {planted}\nCMD ["bash"]')})
        run = night(hub, repository, tmp_path / "2", IMAGE_REPOSITORY=images.repository)
        on_a_fresh_runner(run, failing=("build", "gate"), skipped=("validate", "promote", "release"))
        assert "[new-failure]" in run.logs["gate"]
        assert cells_of(run.pages)[name]["status"] == "failed"
        assert (images.digest_of(name), images.digest_of("gfx803"), run.attestations) == (digest, digest, [])

        repository.commit({template: sound}, tag="v2")
        variables = {"IMAGE_REPOSITORY": images.repository, "GPU_RUNNERS": "gfx803"}
        # The runner has lost its card, which is no fault of the image.
        run = on_a_fresh_runner(pushed_tag(hub, repository, tmp_path / "3", "v2", **variables), failing=["validate"])
        assert images.digest_of(f"{name}-v2") == images.digest_of("gfx803") == digest

    assert f"content ID {first[name]['content_id']}" in run.logs["validate"]
    assert "GPU" in run.logs["validate"].partition("error:")[2]
    assert run.attestations == [], "the first night's image was pulled, so this run did not build it"
    files = hub.files("v2")
    assert files == {file: (run.pages / file).read_bytes() for file in FILES}
    assert not hub.release("v2")["prerelease"]
    kinds = [record.kind for record in unpack(files["records.zip"], "")[0]]
    assert kinds == ["build", "inspect", "rehearse", "emulate", "push"]


@pytest.mark.heavy
def test_a_tag_that_builds_nothing_is_only_a_prerelease_and_needs_no_pages(hub, tmp_path):
    hub.add_asset(hub.add_release("v1")["id"], "records.zip", pack(rehearsed()))
    hub.has_pages = False
    repository = Repository(tmp_path / "repository", {"matrix.yaml": "arch: gfx803"}, tag="v2")
    run = pushed_tag(hub, repository, tmp_path, "v2", IMAGE_REPOSITORY="127.0.0.1:1/never-reached")
    run.environment["DOCKER_HOST"] = f"unix://{tmp_path}/no-engine.sock"

    finish(run, hub, failing=("build", "gate"), skipped=("validate", "promote"))

    assert "nothing-ran" in run.logs["gate"]
    assert "| ◕ rehearsed | ○ untested |" in (run.directory / "summary.md").read_text()
    assert (run.pages, "Settings > Pages" in run.logs["pages"]) == (None, True)
    assert hub.release("v2")["prerelease"]


def test_a_tag_starts_a_matrix_that_github_has_disabled(hub, tmp_path):
    hub.disabled_workflows = {"matrix.yml"}
    run = pushed_tag(hub, Repository(tmp_path / "repository", tag="v2"), tmp_path, "v2")
    assert (run.name, run.context["inputs"]) == ("matrix.yml", {"tag": "v2"})


def test_a_tag_beside_the_default_branch_reaches_no_runner(hub, tmp_path):
    repository = Repository(tmp_path / "repository", {"matrix.yaml": "arch: gfx803"})
    repository.git("switch", "--create", "side")
    repository.commit({"inv": "unreviewed"}, tag="v2")
    repository.git("switch", "main")
    run = pushed_tag(hub, repository, tmp_path, "v2", GPU_RUNNERS="gfx803")

    finish(run, hub, failing=["plan"], skipped=EVERY_JOB[1:])

    assert "not on this branch" in run.logs["plan"]
