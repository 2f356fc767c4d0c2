from tuiyan.cli import run

run()
