#!/usr/bin/env python
from foveal.platform.cli import main

if __name__ == "__main__":
    main()
