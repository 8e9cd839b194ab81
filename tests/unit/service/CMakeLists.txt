stillwatch_test(service)
