from verify.cli.main import program

raise SystemExit(program())
