stillwatch_test(measure)
