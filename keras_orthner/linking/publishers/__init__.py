"""The vocabularies as their publishers give them: addresses, formats, and installing."""
