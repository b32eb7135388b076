"""The wait, the peers, the estimators, the scaling and the window, each in a process of its own.

python installer/start.py benchmark speed
"""

import subprocess
import sys


def main():
    for name in ("waiting", "peers", "estimators", "scaling", "window"):
        subprocess.run([sys.executable, "-m", __package__, name], check=True)
