"""`python -m ptopy`"""

from ptopy.tools.main import run

if __name__ == "__main__":
    run()
