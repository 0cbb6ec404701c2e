"""Checks HyperCPRL on the GPU against the CPU, and times both."""

import numpy as np
import torch

from benchmarks.concepts.protocol import Case, arguments, load_case, scores
from benchmarks.measure import measure, print_table
from engines.concepts import hypercprl
from engines.concepts.arrays import Floats, chance
from engines.concepts.comparison import auc


def _row(case: Case) -> list[object]:
    known, test = case.split_by_pair(0)
    results: list[Floats] = []

    def seconds(device: str, repeats: int) -> float:
        def train() -> None:
            results.append(chance(scores(hypercprl.train(case.study, known, device=torch.device(device)), test)))

        return measure(train, repeats).seconds

    times = seconds("cpu", 1), seconds("cuda", 2)
    on_cpu, on_gpu, again = results
    areas = auc(test.needed, on_cpu), auc(test.needed, on_gpu)
    if abs(areas[0] - areas[1]) > 0.02:
        raise SystemExit(f"{case.name}: the AUC is {areas[0]:.3f} on the CPU, but {areas[1]:.3f} on the GPU")
    return [case.name, *times, *areas, float(np.abs(on_cpu - on_gpu).mean()), np.array_equal(on_gpu, again)]


def main() -> None:
    args = arguments(__doc__).parse_args()
    if not torch.cuda.is_available():
        raise SystemExit("There is no GPU.")
    print(f"{torch.cuda.get_device_name()}, {torch.get_num_threads()} CPU threads")
    header = [
        "Set",
        "CPU, s",
        "GPU, s",
        "AUC on CPU",
        "AUC on GPU",
        "Mean difference in probability",
        "GPU repeats itself",
    ]
    print_table(header, (_row(load_case(args.data / name)) for name in args.sets))


if __name__ == "__main__":
    main()
