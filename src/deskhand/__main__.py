"""`python -m deskhand` is the `deskhand` command."""

from deskhand.cli.main import main

if __name__ == "__main__":
    main()
