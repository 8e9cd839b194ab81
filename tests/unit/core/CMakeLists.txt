stillwatch_test(core)
