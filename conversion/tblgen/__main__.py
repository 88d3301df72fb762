from conversion.tblgen import run

run()
