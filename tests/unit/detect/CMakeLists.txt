stillwatch_test(detect)
