import sys

from sidelight.cli import main

sys.exit(main())
