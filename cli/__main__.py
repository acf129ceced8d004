from protlore.cli.main import main

main()
