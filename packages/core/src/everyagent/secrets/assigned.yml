# Our own rules, for what Kingfisher's do not cover.
rules:
  # A value in no provider's format that is assigned to a name such as `password`.
  # `assigned.py` then keeps the values that look random.
  - id: everyagent.assigned-secret
    name: A literal password, secret or key
    betterleaks_secret_group: 0 # The secret is whichever group matched.
    # The list of names is shorter than that in `names.py`: in source code, other names that end in `token` or
    # `key` are more often cursors and indexes. The forms of the value are, in this order:
    # - quoted; a notebook escapes the quotes
    # - bare, as in `.env` and YAML; a letter after a digit tells it from the name of a variable
    # - the text of an XML element
    pattern: |
      (?x)(?i)
      (?: passw(?:or)?d | passphrase | _pwd | _pass | secret | \btoken | (?:api|secret|access)[_-]?key
        | (?:api|auth|access|refresh|secret|bot)[_-]?token )
      (?: (?:\\?["'])? (?::\x20?[a-z]{3,6})? [\x20\t]{0,20} (?:=|:|:=|=>) [\x20\t]{0,20} [br]?
          \\?["'`] ([^\s"'`]{9,127}[^\s"'`\\]) \\?["'`]
        | ["']? (?:\x20?=|:) \x20? ([\w!\x23$%&*+/=?@^~-]{0,64} [0-9][a-z] [\w!\x23$%&*+/=?@^~-]{0,64})
          (?:[\x20\t]+\x23 | [\x20\t\r]*(?:\n|$))
        | > ([^\s<>]{10,128}) </ )

  # The same for an environment variable, whose name in capitals is telling enough, and for its default in code.
  - id: everyagent.assigned-variable
    name: A literal value of a secret environment variable
    betterleaks_secret_group: 0
    pattern: |
      (?x)
      (?: _KEY | _TOKEN | SECRET | PASSWORD )
      (?: (?: \\?["'] (?: ,\x20? | \]\x20?=\x20? ) | \x20 (?:\|\||\?\?) \x20 ) \\?["'] ([\w.+/=~-]{16,200}) \\?["']
        | "? \x20?[=:]\x20? (?:\\?["'])? ([\w+/=~-][\w.+/=~:-]{19,200}) (?:\\?["'] | \s | $) )

  - id: everyagent.discord-bot-token
    name: A Discord bot's token
    pattern: \b([MNO][A-Za-z0-9_-]{23,27}\.[A-Za-z0-9_-]{6}\.[A-Za-z0-9_-]{27,38})(?:[^A-Za-z0-9_-]|$)

  - id: everyagent.webhook-signing-secret
    name: A webhook's signing secret, as Stripe and Svix issue them
    pattern: \b(whsec_[A-Za-z0-9+/]{24,64})
