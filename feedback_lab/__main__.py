import sys

from feedback_lab.cli import main

sys.exit(main())
