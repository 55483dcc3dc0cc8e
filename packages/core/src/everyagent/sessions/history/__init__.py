"""Past sessions of every host: `everyagent sessions`.

`index` keeps a SQLite cache of the transcripts up to date, with `indexing` for the files that have changed.
`search` and `usage` query it, and `show` prints a transcript. A search imports little, so that it is quick.
"""
