"""`everyagent doctor`: finding what the hosts will silently ignore, without running them.

`checks.py` lists the checks. Each is a function that takes a `Setup` and yields `Finding`s.
"""
