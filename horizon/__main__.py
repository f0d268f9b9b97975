from horizon._cli.main import main

main()
