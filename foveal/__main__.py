from foveal.platform.cli import main

main()
