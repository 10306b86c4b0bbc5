import sys

from fuzzyext.cli import main

sys.exit(main())
