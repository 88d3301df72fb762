from conversion.tblgen.command import main as main, run as run
