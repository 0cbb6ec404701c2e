from lti_tool.cli.main import main

main()
