"""The commands that build stages run: `python3 -m binaries cut|mend|verify|audit`."""

import argparse
import json
import sys
from pathlib import Path

from .errors import Refusal
from .targets import SPIRV, TargetId

_FAULTS_SHOWN = 20


def _processor(text: str) -> str:
    target = TargetId.parse(text)
    if target is None or target.processor != text or text == SPIRV:
        raise argparse.ArgumentTypeError(f"{text!r} is not a processor such as gfx803")
    return text


def _listed(name: str) -> set[Path]:
    return set(map(Path, Path(name).read_text().splitlines()))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="binaries")
    commands = parser.add_subparsers(required=True)
    cut = commands.add_parser("cut", help="copy an unpacked package, cut down to one target")
    cut.add_argument("source", type=Path)
    cut.add_argument("destination", type=Path)
    cut.add_argument("--no-asm", action="store_true", help="drop rocBLAS's assembly kernels")
    cut.add_argument("--giver", type=_processor, help="keep this processor's code, relabelled as that of --arch")
    cut.add_argument("--report", type=Path, help="write what was done here, as JSON")
    mend = commands.add_parser("mend", help="cure known faults in an unpacked package")
    mend.add_argument("root", type=Path)
    mend.add_argument("mends", type=Path, help="a JSON file with the package's name and its mends")
    mend.set_defaults(run=_mend)
    verify = commands.add_parser("verify", help="load each library and have comgr confirm its device code")
    verify.add_argument("root", type=Path)
    verify.add_argument("--original", type=Path, help="the uncut tree, whose code for the target must be the same")
    audit = commands.add_parser("audit", help="fail if any file holds code for another target")
    audit.add_argument("root", type=Path)
    for command in (verify, audit):
        command.add_argument("--only", type=_listed, help="a file that lists the paths to judge, one a line")
    for command, run in ((cut, _cut), (verify, _verify), (audit, _audit)):
        command.add_argument("--arch", type=_processor, required=True)
        command.set_defaults(run=run)
    return parser


# Each command imports its own modules, so that judging a cut loads none of the cutter's libraries.
def _cut(options: argparse.Namespace) -> None:
    from .cut.tree import cut_tree

    report = cut_tree(options.source, options.destination, options.giver or options.arch, no_asm=options.no_asm)
    if options.giver:
        from .cut.relabel import Pair, relabel_tree

        count = relabel_tree(options.destination, Pair(options.giver, options.arch))
        report.arch = options.arch
        print(f"relabelled {count} code objects of {options.giver}")
    if options.report:
        options.report.parent.mkdir(parents=True, exist_ok=True)
        options.report.write_text(json.dumps(report.to_json(), indent=1) + "\n")
    for each in report.left_whole:
        print(f"left whole: {each['path']}: {each['reason']}")
    for each in report.lacking:
        print(f"no code for {options.arch}: {each['path']} has only {', '.join(each['targets'])}")
    print(f"cut to {options.arch}: {report.bytes_before / 1e6:,.1f} MB to {report.bytes_after / 1e6:,.1f} MB")


def _mend(options: argparse.Namespace) -> None:
    from .patches.apply import apply_mends

    wanted = json.loads(options.mends.read_text())
    apply_mends(options.root, wanted["mends"], wanted["package"])


def _verify(options: argparse.Namespace) -> None:
    from .cut.verify import verify

    verified, faults = verify(options.root, options.arch, options.original, only=options.only)
    for line in verified:
        print(line)
    _fail_on(faults, f"the cut to {options.arch} is wrong")


def _audit(options: argparse.Namespace) -> None:
    from .cut.audit import audit

    count, faults = audit(options.root, options.arch, only=options.only)
    _fail_on(faults, f"not everything is cut down to {options.arch}")
    print(f"{count} files hold device code, all of it for {options.arch}")


def _fail_on(faults: list[str], headline: str) -> None:
    for fault in faults[1:_FAULTS_SHOWN]:
        print(fault, flush=True)
    if faults:
        raise Refusal(f"{headline}: {faults[0]}" + (f" (and {len(faults) - 1} more)" if faults[1:] else ""))


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        options.run(options)
    except (Refusal, OSError) as error:
        sys.stdout.flush()
        print(f"gfxforge: error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
