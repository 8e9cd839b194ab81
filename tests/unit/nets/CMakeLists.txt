stillwatch_test(nets hwy::hwy)
