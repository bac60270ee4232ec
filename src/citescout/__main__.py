from citescout.cli.main import main

raise SystemExit(main())
