from umdr.cli.main import main

raise SystemExit(main())
