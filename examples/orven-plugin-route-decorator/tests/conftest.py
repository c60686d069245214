pytest_plugins = ["orven_testing"]
