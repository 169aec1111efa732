"""A topic crawl against a breadth-first one: on-topic pages in the first tenth of a site.

The site has 10,000 pages, each on one of 10 topics, with 10 links. Half of a page's links go to
its own topic and the rest anywhere. A page mentions its topic 1 to 8 times, and a random topic
once. An anchor names its target's topic 30% of the time, and a random one 10% of the time.
"""

import random
import tempfile
from pathlib import Path

import xmlcrawl
from bench.generate import english
from bench.servers import nginx
from xmlcrawl.store import Store

PAGES = 10_000
TOPICS = [
    "turbine",
    "orchid",
    "chess",
    "violin",
    "glacier",
    "sushi",
    "tennis",
    "comet",
    "llama",
    "opera",
]


def write(root: Path) -> None:
    """Page n is on topic n modulo 10."""
    rng = random.Random(0)
    for n in range(PAGES):
        words = [TOPICS[n % 10]] * rng.randint(1, 8) + [rng.choice(TOPICS)]
        links = []
        for own in [True, False] * 5:
            target = rng.randrange(n % 10, PAGES, 10) if own else rng.randrange(PAGES)
            hint = rng.choices([TOPICS[target % 10], rng.choice(TOPICS), ""], [3, 1, 6])[0]
            links.append(f'<a href="{target}.html">{english(rng, 12)} {hint}</a>')
        text = " ".join(f"{english(rng, 200)} {word}" for word in words)
        (root / f"{n}.html").write_text(
            f"<title>{english(rng, 30)}</title>{text} {' '.join(links)}"
        )


def on_topic(home: str, topic: list[str]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        settings = {"topic": topic, "scope.max_pages": PAGES // 10, "index.embedded": False}
        xmlcrawl.crawl(home, dir=folder, settings=settings)
        with Store(folder) as store:
            return sum(document.url.endswith("0.html") for document in store.documents())


def main() -> None:
    with tempfile.TemporaryDirectory() as root:
        write(Path(root))
        with nginx(Path(root)) as origin:
            home = f"{origin}/1.html"  # which is on another topic
            plain, steered = on_topic(home, []), on_topic(home, TOPICS[:1])
    print(f"On topic among the first {PAGES // 10:,} pages: breadth-first {plain}, ", end="")
    print(f"with the topic {steered}: {steered / plain:.1f} times as many")


if __name__ == "__main__":
    main()
