stillwatch_test(nets)
