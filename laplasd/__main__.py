from laplasd.cli import main

main()
