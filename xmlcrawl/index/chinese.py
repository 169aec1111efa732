"""Chinese text -> words, by jieba and the user's dictionary."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from xmlcrawl.errors import ConfigError
from xmlcrawl.files import read_text
from xmlcrawl.index.analysis import HAN, converter, simplify

MAX_WORD_CHARS = 50

HAN_RUN = re.compile(f"([{HAN}]+)")


class Segmenter:
    """A word of the user's is never split, in whichever script it is listed or met."""

    def __init__(self, dictionary: Path | None = None) -> None:
        self._words = read_dictionary(dictionary) if dictionary else frozenset()
        self._lengths = sorted({len(word) for word in self._words}, reverse=True)

    def cut(self, run: str) -> list[str]:
        """The words of a run of Han characters."""
        words: list[str] = []
        folded, done, place = simplify(run), 0, 0
        while self._words and place < len(run):
            stretches = (folded[place : place + length] for length in self._lengths)
            known = next(filter(self._words.__contains__, stretches), "")
            if known:
                words += [*_cut(run[done:place]), known]
                done = place + len(known)
            place += len(known) or 1
        return words + _cut(run[done:])

    def words(self, text: str) -> Iterator[str]:
        """The Chinese words of any text, folded."""
        for run in HAN_RUN.findall(text):
            yield from map(simplify, self.cut(run))


def _cut(run: str) -> list[str]:
    if len(run) <= 2:
        return [run] if run else []
    import rjieba

    # jieba knows Simplified words. It only says where to cut, for a phrase may convert otherwise
    # than its characters do.
    words, place = [], 0
    for word in rjieba.cut(converter("t2s").convert(run)):
        words.append(run[place : place + len(word)])
        place += len(word)
    return list(filter(None, [*words, run[place:]]))


def read_dictionary(path: Path) -> frozenset[str]:
    """A jieba user dictionary: on each line a word, then perhaps its frequency and its tag."""
    words: set[str] = set()
    for number, line in enumerate(read_text(path).split("\n"), 1):
        line = unicodedata.normalize("NFKC", line).strip()
        if line.startswith("#"):
            continue
        for run in HAN_RUN.findall(line):
            if len(run) > MAX_WORD_CHARS:
                raise ConfigError(
                    f"{path}, line {number}: a word is over the limit of {MAX_WORD_CHARS} "
                    "characters; write one word a line"
                )
            if len(run) > 1:  # a single character would split every word that holds it
                words.add(simplify(run))
    return frozenset(words)
