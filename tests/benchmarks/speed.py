"""The peers, the scaling and the window, one after the other and each in a process of its own.

python installer/start.py benchmark speed
"""

import subprocess
import sys


def main():
    for name in ("peers", "scaling", "window"):
        subprocess.run([sys.executable, "-m", __package__, name], check=True)
