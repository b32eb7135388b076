import sys

from hydrofuzzy_gui.app import main

sys.exit(main())
