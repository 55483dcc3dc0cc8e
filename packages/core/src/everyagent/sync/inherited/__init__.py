"""What a setup takes from those that it `extends`.

Inherited files are copied among the ordinary sources, and inherited settings into the config, so no feature
has to know of them. `pins` records which files those are, and `state` compares the record with the files.
Fetching and copying are in `packs/extends.py`.
"""
