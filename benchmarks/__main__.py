"""`python -m benchmarks [--quick] [TOPIC...]` prints each topic's measurements as a Markdown table."""

import argparse
import os
from importlib import import_module

from benchmarks.timing import Row

TOPICS = ("plant", "controllers", "planning", "graph", "cli", "campaigns", "training", "watch", "release")


def number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def line(row: Row) -> str:
    cells = [row.what, f"{number(row.value)} {row.unit}", "", ""]
    if row.peer_value is not None:
        ratio = row.value / row.peer_value
        speed = ratio if row.unit.endswith("/s") else 1 / ratio
        peer = f"{row.peer}: {number(row.peer_value)} {row.unit}"
        cells[2:] = peer, f"{speed:.2f} times as good" if speed >= 1 else f"{1 / speed:.2f} times as costly"
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "topics", nargs="*", metavar="TOPIC", help=f"any of {', '.join(TOPICS)}; all by default"
    )
    parser.add_argument("--quick", action="store_true", help="smaller inputs and fewer repeats")
    arguments = parser.parse_args()
    if unknown := set(arguments.topics) - set(TOPICS):
        parser.error(f"unknown topic {min(unknown)}; use one of {', '.join(TOPICS)}")
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    for topic in arguments.topics or TOPICS:
        rows = import_module(f"benchmarks.{topic}").run(arguments.quick)
        print(f"\n## {topic}\n\n| What | Ours | Peer | Ratio |\n|---|---|---|---|")
        print(*map(line, rows), sep="\n", flush=True)


if __name__ == "__main__":
    main()
