"""Adds up the reports that steps.sh gathered in a folder, and prints the closing line."""

import re
import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def count_junit(report: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for case in ElementTree.parse(report).iter("testcase"):
        marks = {child.tag for child in case}
        if marks & {"failure", "error"}:
            counts["failed"] += 1
        else:
            counts["skipped" if "skipped" in marks else "passed"] += 1
    return counts


def count_tap(report: Path) -> Counter[str]:
    """Reads the totals that node's test runner prints last."""
    words = {"pass": "passed", "fail": "failed", "skipped": "skipped"}
    totals = re.findall(r"^\S+ (pass|fail|skipped) (\d+)$", report.read_text(), re.MULTILINE)
    return Counter({words[word]: int(number) for word, number in totals})


def count_step(verdict_file: Path) -> Counter[str]:
    """A step with no report, such as a linter, counts as one check."""
    verdict = verdict_file.read_text().strip()
    junit, tap = verdict_file.with_suffix(".xml"), verdict_file.with_suffix(".tap")
    if not junit.exists() and not tap.exists():
        return Counter([verdict])
    counts = count_junit(junit) if junit.exists() else count_tap(tap)
    # A runner that crashed, or that found nothing to run, has failed whatever it counted.
    if not counts["failed"] and (verdict == "failed" or not counts["passed"]):
        counts["failed"] = 1
    return counts


def main() -> int:
    total: Counter[str] = Counter()
    for verdict_file in sorted(Path(sys.argv[1]).glob("*.verdict")):
        counts = count_step(verdict_file)
        total.update(counts)
        if counts["failed"]:
            print(f"FAILED: {verdict_file.stem}")
    skipped = f", {total['skipped']} skipped" if total["skipped"] else ""
    print(f"{total['passed']} passed, {total['failed']} failed{skipped}")
    return 1 if total["failed"] or not total["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
