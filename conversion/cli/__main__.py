from conversion.cli import run

run()
