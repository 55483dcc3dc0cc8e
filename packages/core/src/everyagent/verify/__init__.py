"""`everyagent verify`: running the real hosts against a scripted model, to see what reaches the model.

`run.py` goes through the steps. `script.py` works out what should arrive, `project_copy.py` makes a
throwaway copy of the project, `driver.py` runs a host in it, `results.py` compares what arrived with the
script, and `causes.py` asks `doctor` why something did not.
"""
