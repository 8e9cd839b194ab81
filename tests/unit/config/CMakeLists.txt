stillwatch_test(config)
