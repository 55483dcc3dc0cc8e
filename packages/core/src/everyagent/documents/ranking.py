"""Ranking documents by BM25.

SQLite's BM25 gives no weight to a word that half of the documents have. In a folder of decisions, those are
the project's own subjects, and a question's other words then decide by chance. So each word is scored alone,
and SQLite's weight for its rarity is replaced with Lucene's, which stays above zero.
"""

import math
import sqlite3

# A mention in the body counts little, so that a record about a subject beats one that names it in passing.
_SCORES = "SELECT rowid, -bm25(words, 4, 0.3) FROM words WHERE words MATCH ?"
_SQLITE_WEIGHT_OF_COMMON_WORD = 1e-6


def best_first(db: sqlite3.Connection, phrases: list[str]) -> list[int]:
    """Returns the row ids of the documents that have any of the FTS5 phrases."""
    (total,) = db.execute("SELECT count(*) FROM documents WHERE type != 'rule'").fetchone()
    scores: dict[int, float] = {}
    for phrase in phrases:
        rows = db.execute(_SCORES, [phrase]).fetchall()
        correction = _correction(len(rows), total)
        for row_id, score in rows:
            scores[row_id] = scores.get(row_id, 0) + score * correction
    return sorted(scores, key=lambda row_id: -scores[row_id])


def _correction(matching: int, total: int) -> float:
    rarity = (max(total - matching, 0) + 0.5) / (matching + 0.5)
    return math.log(1 + rarity) / (math.log(rarity) if rarity > 1 else _SQLITE_WEIGHT_OF_COMMON_WORD)
