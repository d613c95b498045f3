from neighborwood.command.cli import main

main()
