from crashstats.cli import main

main()
