"""Publish the data sets and metrics to the Hugging Face Hub: python upload.py --namespace ORG [--dry-run]."""

from longfic.cli.upload import main

if __name__ == "__main__":
    main()
