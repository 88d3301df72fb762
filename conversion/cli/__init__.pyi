from conversion.cli.command import main as main
from conversion.cli.process import run as run
