from tuiyan.cli import main

raise SystemExit(main())
