"""How often the verdict claims a gain, in a seeded simulation: python -m benchmarks.false_gains"""

import argparse

from simulation.false_gains import claims


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs = parser.parse_args().runs
    print("| Held-out tasks | Cases in each | Equal designs | Real gain | Claimed |")
    print("| --- | --- | --- | --- | --- |")
    for n_tasks, cases, gain in [(8, 8, 0.3), (20, 1, 0.3), (128, 1, 0.15), (800, 1, 0.07)]:
        false, true = claims(n_tasks, cases, 0, runs), claims(n_tasks, cases, gain, runs // 4)
        print(f"| {n_tasks} | {cases} | {false:.1%} | {gain * 100:.0f} points | {true:.0%} |")


if __name__ == "__main__":
    main()
