stillwatch_test(media)
