stillwatch_test(locate stillwatch::synthetic stillwatch::measure)
