"""`python -m keras_orthner` is the `orthner` command."""

import sys

from keras_orthner.commands.main import main

if __name__ == "__main__":
    sys.exit(main())
