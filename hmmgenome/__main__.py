from hmmgenome.cli import main

main()
