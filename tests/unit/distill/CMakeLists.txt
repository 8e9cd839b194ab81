stillwatch_test(distill stillwatch::locate stillwatch::synthetic stillwatch::measure)
