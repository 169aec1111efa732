"""`python -m xmlcrawl`."""

import sys

from xmlcrawl.cli.main import main

sys.exit(main())
