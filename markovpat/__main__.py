"""Run the command line as ``python -m markovpat``."""

import sys

from markovpat.cli.main import main

sys.exit(main())
