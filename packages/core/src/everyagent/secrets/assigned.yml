# Our own rule: a value in no provider's format that is assigned to a name such as `password`.
# `assigned.py` then keeps the values that look random.
rules:
  - id: everyagent.assigned-secret
    name: A literal password, secret or key
    betterleaks_secret_group: 0 # The secret is whichever group matched.
    # The list of names is shorter than that in `names.py`: in source code, other names that end in `token` or
    # `key` are more often cursors and indexes. The value is either quoted, or bare as in `.env` and YAML. A bare
    # one must have a letter after a digit, which tells it from the name of a variable.
    pattern: |
      (?x)(?i)
      (?: passw(?:or)?d | passphrase | _pwd | _pass | secret | \btoken | (?:api|secret|access)[_-]?key
        | (?:api|auth|access|refresh|secret|bot)[_-]?token ) ["']?
      (?: (?::\x20?[a-z]{3,6})? [\x20\t]{0,20} (?:=|:|:=|=>) [\x20\t]{0,20} [br]? ["'`] ([^\s"'`]{10,128}) ["'`]
        | (?:\x20?=|:) \x20? ([\w!\x23$%&*+/=?@^~-]{0,64} [0-9][a-z] [\w!\x23$%&*+/=?@^~-]{0,64})
          (?:[\x20\t]+\x23 | [\x20\t\r]*(?:\n|$)) )
