from gfxforge.cli.program import main

main()
