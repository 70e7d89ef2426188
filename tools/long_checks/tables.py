"""The manual's tables of the long checks."""

import outcome_counts
import outcomes
from checks import GROUPS, Step
from ledger import Ledger
from origin import commit, machine
from outcomes import Outcome
from pages import paragraph, rewrite, table


def summary(ledger: Ledger, steps: list[Step]) -> str:
    rows = []
    for group, contents in GROUPS.items():
        verdicts = [ledger.verdict(step) for step in steps if step.group == group]
        ended = [verdict.has_passed for verdict in verdicts if verdict]
        counts = (ended.count(True), ended.count(False), len(verdicts) - len(ended))
        if verdicts:
            rows.append([f"`{group}`", contents, *(count or "" for count in counts)])
    return table(["Check", "Runs", "Steps that pass", "Fail", "Not run"], rows, text_columns=2)


def store_outcomes(ledger: Ledger, steps: list[Step], origin: str) -> None:
    """Replaces a runner's stored results if this build has any. What it has not reached then counts as not run."""
    found: outcomes.Outcomes = {}
    for step in steps:
        found |= outcomes.read(ledger.folder(step) / outcomes.JOURNAL)
    if not found:
        return
    file = outcomes.RESULTS / f"{steps[0].group}.txt"
    ended = {step.part for step in steps if ledger.verdict(step)}
    unreached = {test: Outcome.NOT_RUN for test in outcomes.read(file) if test.partition("/")[0] not in ended}
    outcomes.write(file, unreached | found, origin)


def write(ledger: Ledger, steps: list[Step]) -> None:
    origin = f"commit {commit()}, on {machine()}"
    for group in dict.fromkeys(step.group for step in steps if step.has_outcomes):
        store_outcomes(ledger, [step for step in steps if step.group == group], origin)
    outcome_counts.write()
    rewrite("docs/testing.md", "long-checks", paragraph(f"These are from {origin}."), summary(ledger, steps))
