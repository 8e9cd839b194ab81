stillwatch_test(track)
