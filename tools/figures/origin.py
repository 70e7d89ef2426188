"""Where a result comes from: the commit and the machine."""

import os
import re
import subprocess
import sys
from pathlib import Path

from pages import ROOT

ALL_BUT_DOCUMENTS = (".", ":!*.md", ":!docs", ":!conformance/results")


def git(*words: str) -> str:
    return subprocess.run(["git", *words], cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True).stdout.rstrip()


def commit() -> str:
    """The last that changed more than documents and stored results."""
    return git("log", "-1", "--format=%h", "--abbrev=12", "--", *ALL_BUT_DOCUMENTS)


def need_all_committed() -> None:
    if changes := git("status", "--porcelain", "--", *ALL_BUT_DOCUMENTS):
        sys.exit(f"The results must name a commit, so commit these changes first:\n{changes}")


def processor() -> str:
    """Such as "an AMD EPYC with AVX2"."""
    facts = dict(re.findall(r"^(model name|flags)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    if "flags" not in facts:
        return "an AArch64 processor"
    names = {"avx512f": "AVX-512", "avx2": "AVX2"}
    vectors = next((name for flag, name in names.items() if flag in facts["flags"].split()), "SSE")
    return f"an {facts['model name']} with {vectors}"


def machine() -> str:
    return f"{len(os.sched_getaffinity(0))} cores of {processor()}"


def conditions() -> str:
    return f"{machine()} (commit {commit()})"
