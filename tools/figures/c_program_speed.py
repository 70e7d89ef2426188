"""`clutch run` beside Clang, from bench/c_programs.py."""

from origin import conditions
from pages import output_of, rewrite


def write() -> None:
    rows = output_of("./dev", "run", "bench/c_programs.py").strip()
    rewrite("bench/README.md", "c-programs", f"On {conditions()}:", rows)
