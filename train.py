"""Run a fit from a clone: python train.py +experiment=nnlo_mhou [key=value ...]"""

import sys

from pdffit.cli import main

if __name__ == "__main__":
    main(["fit", *sys.argv[1:]])
