stillwatch_test(pipeline)
