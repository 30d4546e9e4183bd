"""`python -m marginlab NOTEBOOK [CORRECTED]`: `fresh_copy` from a terminal."""

import argparse
import sys

from marginlab.live.fresh import NoFreshCopy, fresh_copy

if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m marginlab", description=fresh_copy.__doc__)
    parser.add_argument("notebook")
    parser.add_argument("onto", nargs="?")
    try:
        fresh_copy(**vars(parser.parse_args()))
    except NoFreshCopy as problem:
        sys.exit(str(problem))
