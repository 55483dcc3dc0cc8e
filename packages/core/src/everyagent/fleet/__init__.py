"""`everyagent fleet`: one row for each of many repositories. None of their code is run."""
