stillwatch_test(reports)
