stillwatch_test(scene)
