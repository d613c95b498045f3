from neighborwood.cli import main

main()
