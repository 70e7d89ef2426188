"""What the long checks have found so far, and the one build that it is true of."""

import hashlib
import json
import shutil
import sys
from dataclasses import asdict, dataclass
from pathlib import Path

from checks import Step
from origin import git, processor
from pages import BUILD

FOLDER = BUILD / "long-checks"
DRIVER_SOURCES = ("src", "icd", "include", "meson.build", "meson_options.txt")
BUILT_FILES = ("libclutch.so", "src/compiler/helper/clutch-compiler", "src/cli/clutch", "tests/cuda_sim/libcuda.so.1")


def this_build() -> dict[str, str]:
    """The sanitizers and the packages build the sources anew, so those count beside the files in build/."""
    sources = git("ls-tree", "HEAD", "--", *DRIVER_SOURCES) + git("diff", "HEAD", "--", *DRIVER_SOURCES)
    build = {"the processor": processor(), "the driver's source": hashlib.sha256(sources.encode()).hexdigest()}
    for name in BUILT_FILES:
        file = BUILD / name
        build[f"build/{name}"] = hashlib.sha256(file.read_bytes()).hexdigest() if file.exists() else "missing"
    return build


@dataclass(frozen=True)
class Verdict:
    has_passed: bool
    seconds: float
    remark: str = ""


class Ledger:
    """A folder for each step, with its log and, once it has ended, its verdict."""

    def __init__(self, restart: bool) -> None:
        if restart and FOLDER.exists():
            shutil.rmtree(FOLDER)
        FOLDER.mkdir(parents=True, exist_ok=True)
        self._build_file = FOLDER / "build.json"
        has_begun = any(entry.is_dir() for entry in FOLDER.iterdir())
        if not has_begun:
            write_whole(self._build_file, this_build())
        self.need_same_build()

    def need_same_build(self, spoiled: Step | None = None) -> None:
        """`spoiled` was running, so none of its results can be trusted if the build has changed."""
        recorded = json.loads(self._build_file.read_text())
        if changed := [name for name, value in this_build().items() if recorded.get(name) != value]:
            if spoiled:
                shutil.rmtree(self.folder(spoiled))
            sys.exit(
                f"The results in {FOLDER} are from another build. What differs: {', '.join(changed)}.\n"
                "Go back to that build, or discard them with --restart."
            )

    def folder(self, step: Step) -> Path:
        return FOLDER / step.name

    def verdict(self, step: Step) -> Verdict | None:
        file = self.folder(step) / "verdict.json"
        return Verdict(**json.loads(file.read_text())) if file.exists() else None

    def record(self, step: Step, verdict: Verdict) -> None:
        write_whole(self.folder(step) / "verdict.json", asdict(verdict))


def write_whole(file: Path, content: object) -> None:
    draft = file.with_suffix(".draft")
    draft.write_text(json.dumps(content, indent=2) + "\n")
    draft.replace(file)
