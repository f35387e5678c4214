"""The command line, with a backup that stops between two tables until the file `go` appears."""

from pathlib import Path

from foveal.platform.bootstrap import load_django
from foveal.platform.cli import main
from tests.harness.programs import wait_until

if __name__ == "__main__":
    load_django()
    from foveal.platform.backup import writing

    def dump_rows(model, dump=writing.dump_rows):
        if model._meta.db_table == "datasets_image":
            print("Paused. Ctrl-C stops it.", flush=True)
            wait_until(Path("go").exists, 300)
        return dump(model)

    writing.dump_rows = dump_rows
    main()
