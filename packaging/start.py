"""The entry point of both programs: CondorTimeline.exe is condor-timeline.exe without a console."""

import sys

from viewer.cli import main

sys.exit(main())
