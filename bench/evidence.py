"""Structure against ranking: which way of answering gets which kind of question right."""

import argparse
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from matplotlib.figure import Figure
from scipy import stats

import answerers
import corpora
from answerers import Answerer, Ours
from common import isolate, seconds
from corpora import Asked, Corpus
from laplasd.device.settings import DeviceSettings
from laplasd.inferred.chat import Chat
from laplasd.inferred.served_vault import ServedVault

MEASURES = ("open", "why", "order", "replaced", "name", "paraphrase")


class Table:
    """One value for each corpus, by method and measure."""

    def __init__(self) -> None:
        self.scores: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        self.latencies: dict[str, list[float]] = defaultdict(list)
        self.costs: dict[str, list[float]] = defaultdict(list)

    def grade(self, method: str, answerer: Answerer, questions: list[Asked]) -> None:
        marks: dict[str, list[float]] = defaultdict(list)
        for asked in questions:
            began, found = time.perf_counter(), answerer(asked)
            if found is not None:
                self.latencies[method].append(time.perf_counter() - began)
                marks[asked.kind].append(
                    2 * len(asked.answer & {*found}) / (len(asked.answer) + len(found))
                )
                if asked.path:
                    marks["order"].append([e for e in found if e in asked.path] == asked.path)
        for measure, values in marks.items():
            self.scores[method][measure].append(statistics.fmean(values))

    def cost(self, name: str, job: Callable[[], object]) -> None:
        self.costs[name].append(seconds(job))

    def show(self, title: str) -> None:
        print(f"\n{title}\n| | {' | '.join(MEASURES)} | ms |")
        for method, scores in self.scores.items():
            cells = (_cell(scores[m]) if m in scores else "" for m in MEASURES)
            latency = statistics.median(self.latencies[method]) * 1e3
            print(f"| {method} | {' | '.join(cells)} | {latency:.1f} |")
        print(
            "; ".join(f"{name} {statistics.median(s):.1f} s" for name, s in self.costs.items()),
            flush=True,
        )

    def plot(self, file: Path) -> None:
        figure = Figure((11, 3.2), layout="constrained")
        for axes, measure in zip(
            figure.subplots(1, len(MEASURES), sharey=True), MEASURES, strict=True
        ):
            values = [scores.get(measure, [float("nan")]) for scores in self.scores.values()]
            axes.barh(
                list(self.scores),
                [*map(statistics.fmean, values)],
                xerr=[*map(_margin, values)],
                color="#7a6be0",
            )
            axes.set(title=measure, xlim=(0, 1.05), ylim=(len(values) - 0.5, -0.5))
        figure.savefig(file, dpi=100)


def _margin(values: list[float]) -> float:
    """Half of the 95% interval of their mean."""
    return float(stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)) if len(values) > 1 else 0


def _cell(values: list[float]) -> str:
    return f"{statistics.fmean(values):.2f}" + f" ± {_margin(values):.2f}" * (
        _margin(values) >= 0.005
    )


def measure(
    table: Table, corpus: Corpus, chat: Chat | None, *, captured: bool = False, dense: bool = True
) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (root := Path(folder, "vault").resolve()).mkdir()
        ours = Ours(vault := ServedVault(str(root), DeviceSettings(), []))
        if captured:
            table.cost("capturing", lambda: [_capture(ours, note) for note in corpus.notes])
        else:
            corpora.write_notes(corpus, root)
            table.cost("indexing", vault.catch_up)
        methods: dict[str, Answerer] = {"Typed operator": ours.typed, "ask": ours.ask}
        methods["find, lexical"] = ours.lexical
        if dense:
            ours.call("set_layer", name="semantic", on=True, consent=True)
            table.cost("embedding", vault.layers.semantic().work)
            methods |= {"find, hybrid": ours.hybrid, "Dense": ours.dense}
            if any(asked.kind == "open" for asked in corpus.questions):
                methods["Dense, perfect filters"] = answerers.filtered(ours, corpus)
        bound, edges = "by a model" if chat else "upper bound", list[answerers.Edge]()
        table.cost("extracting", lambda: edges.extend(answerers.extracted_edges(corpus, chat)))
        entry = partial(ours.ranked, mode="hybrid" if dense else "lexical")
        methods[f"Graph retrieval, {bound}"] = answerers.over_graph(corpus, edges, entry)
        pack = Path(folder, "pack")
        table.cost("exporting", lambda: ours.call("write_pack", file=str(pack), graph_only=True))
        methods[f"SQL, {bound}"] = answerers.over_pack(pack, chat)
        for method, answerer in methods.items():
            table.grade(method, answerer, corpus.questions)
        vault.close()


def _capture(ours: Ours, note: corpora.Note) -> object:
    links = [{"role": role, "target": target} for role, target in note.links]
    return ours.call(
        "capture",
        label=note.label,
        type=note.type,
        fields={"what": note.text},
        links=links,
        confirm_new=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peps", type=Path, help="an archive of github.com/python/peps")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--plot", type=Path)
    parser.add_argument("--dense-at-scale", action="store_true", help="embed the large corpus too")
    parser.add_argument(
        "--llm", metavar="URL", help="an OpenAI-style server, to extract and write SQL"
    )
    given = parser.parse_args()
    chat = Chat(DeviceSettings(llm_url=given.llm, llm_api="openai")) if given.llm else None
    with tempfile.TemporaryDirectory() as folder:
        isolate(Path(folder).resolve())
        written, captured, large, real = (Table() for _ in range(4))
        domains = list(corpora.DOMAINS)
        for seed in range(given.seeds):
            for domain in domains:
                measure(written, corpora.generated(domain, seed), chat)
        written.show("As notes")
        if given.plot:
            written.plot(given.plot)
        measure(real, corpus := corpora.peps(given.peps), chat)
        real.show(f"{len(corpus.notes)} PEPs, {len(corpus.questions)} questions")
        for seed in range(given.seeds):
            measure(
                captured,
                corpora.generated(domains[seed % 3], seed),
                chat,
                captured=True,
                dense=False,
            )
        captured.show("Through capture")
        measure(large, corpora.generated(domains[0], 0, 6000), chat, dense=given.dense_at_scale)
        large.show("100 times the size")


if __name__ == "__main__":
    main()
