"""Skill packs: `everyagent pack`.

A pack is fetched (`sources`, `contents`) into a store (`store`). The set of installed packs is a
*generation*, which never changes. Activating one (`activation`) links or copies its skills into the hosts'
user-level folders (`install_dirs`, `installed_skills`). `personal` implements the commands on top of these,
and `vendored` implements them for `--project`.

Packs in a project go through the `sync` reconciler. User-level packs do not: it compares and writes single
files, while a pack swaps whole folders or one symlink, so that no host ever reads half of an update.
"""
