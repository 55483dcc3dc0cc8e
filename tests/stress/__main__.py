"""python -m tests.stress sequences [COUNT [FIRST SEED]] | faults [SCENARIO]... | fuzz TARGET RUNS [SEED]
| denials COUNT SEED [HOST]... | hooks COUNT SEED [HOST]...
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.stress import faults, fuzz, hook_verdicts, sequences, verdicts

with TemporaryDirectory(prefix="everyagent-stress-") as name:
    folder = Path(name).resolve()
    match sys.argv[1:]:
        case ["sequences", *numbers]:
            count, first = (*map(int, numbers), *(10_000, 0)[len(numbers) :])
            for seed in range(first, first + count):
                sequences.run(seed, folder / "run")
            print(f"{count} sequences passed")
        case ["faults", *chosen]:
            for scenario in chosen or faults.SCENARIOS:
                print(f"{scenario}: {faults.run(scenario, folder / scenario)} faults passed", flush=True)
        case ["fuzz", target, runs, *seed]:
            fuzz.run(target, int(runs), folder, *map(int, seed))
            print(f"{target}: {runs} runs passed")
        case ["denials", count, seed, *hosts]:
            sys.exit(verdicts.report(int(seed), int(count), hosts, folder))
        case ["hooks", count, seed, *hosts]:
            sys.exit(hook_verdicts.report(int(seed), int(count), hosts or ["claude"], folder))
        case _:
            sys.exit(__doc__)
